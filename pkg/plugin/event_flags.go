package plugin

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/trigger/routing"
)

// eventFlags describe a CloudEvent.
type eventFlags struct {
	pairs []string
	file  string
}

func (f *eventFlags) addTo(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.pairs, "event", nil,
		"Say who would get an event with this attribute, as `KEY=VALUE` (repeatable)")
	flags.StringVar(&f.file, "event-file", "", "Take that event from a JSON `FILE`; - is stdin")
}

// toEvent returns nil if neither flag is given. --event wins over the file.
func (f *eventFlags) toEvent(flags *pflag.FlagSet, stdin io.Reader) (_ *routing.Event, err error) {
	attributes := map[string]string{}
	switch {
	case flags.Changed("event-file"):
		if attributes, err = readInput(f.file, stdin, routing.ReadAttributes); err != nil {
			return nil, fmt.Errorf("--event-file %s: %w", f.file, err)
		}
	case len(f.pairs) == 0:
		return nil, nil
	}
	given := sets.New[string]()
	for _, pair := range f.pairs {
		key, value, paired := strings.Cut(pair, "=")
		if !paired {
			return nil, fmt.Errorf("--event takes KEY=VALUE, not %q", pair)
		}
		key = strings.ToLower(key)
		if given.Has(key) {
			return nil, fmt.Errorf("--event gives %q twice; all the flags together describe one event", key)
		}
		given.Insert(key)
		attributes[key] = value
	}
	if attributes["type"] == "" {
		return nil, errors.New("an event needs a type, as in --event type=order.created")
	}
	event, err := routing.NewEvent(attributes, time.Now())
	if err != nil {
		return nil, fmt.Errorf("the event: %w", err)
	}
	return &event, nil
}
