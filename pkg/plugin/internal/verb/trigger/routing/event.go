package routing

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cloudevents/sdk-go/v2/binding/spec"
	cloudevents "github.com/cloudevents/sdk-go/v2/event"
)

const (
	arrivalTime = "knativearrivaltime"
	timeToLive  = "knativebrokerttl"
)

// Event is a CloudEvent as a filter sees it. It has come in binary mode, so every attribute is text.
type Event struct {
	sdk        cloudevents.Event
	attributes map[string]string
	// assumed are the attributes that were made up.
	assumed []string
}

var attributeName = regexp.MustCompile(`^[a-z0-9]+$`)

// NewEvent fills in the id, source and specversion if they are absent, and refuses what a Broker would.
func NewEvent(given map[string]string, now time.Time) (Event, error) {
	attributes := map[string]string{"specversion": "1.0", "id": "1", "source": "kubectl-deploy"}
	maps.Copy(attributes, given)
	if ttl, err := strconv.Atoi(attributes[timeToLive]); err == nil && ttl <= 1 {
		return Event{}, fmt.Errorf("a Broker refuses an event whose %s has run out", timeToLive)
	}
	delete(attributes, timeToLive)
	attributes[arrivalTime] = now.UTC().Format(time.RFC3339Nano)
	version := spec.VS.Version(attributes["specversion"])
	if version == nil {
		return Event{}, fmt.Errorf("specversion must be 1.0 or 0.3, not %.40q", attributes["specversion"])
	}
	e := Event{sdk: cloudevents.Event{Context: version.NewContext()}, attributes: attributes}
	for _, name := range []string{"id", "source"} {
		if _, isGiven := given[name]; !isGiven {
			e.assumed = append(e.assumed, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		if !attributeName.MatchString(name) || name == "data" {
			return Event{}, fmt.Errorf("%.40q is no attribute; a name has only letters and digits, "+
				"and no filter can see the data", name)
		}
		if err := version.SetAttribute(e.sdk.Context, name, attributes[name]); err != nil {
			return Event{}, fmt.Errorf("%s: %w", name, err)
		}
	}
	if err := e.sdk.Validate(); err != nil {
		return Event{}, fmt.Errorf("a Broker would refuse it: %s", strings.Join(strings.Fields(err.Error()), " "))
	}
	return e, nil
}

// attribute reads a standard one as present even if it is unset, as Knative does.
func (e Event) attribute(name string) (value string, present bool) {
	switch name {
	case "subject":
		return e.sdk.Subject(), true
	case "time":
		return e.sdk.Time().UTC().Format(time.RFC3339Nano), true
	case "dataschema", "schemaurl":
		return e.sdk.DataSchema(), true
	case "datacontenttype":
		return e.sdk.DataContentType(), true
	case "datamediatype":
		return e.sdk.DataMediaType(), true
	case "datacontentencoding":
		return e.sdk.DeprecatedDataContentEncoding(), true
	default:
		value, present = e.attributes[name]
		return value, present
	}
}

func (e Event) describe(name string) string {
	if value, _ := e.attribute(name); value != "" {
		return fmt.Sprintf("it is %q", value)
	}
	return "the event has none"
}
