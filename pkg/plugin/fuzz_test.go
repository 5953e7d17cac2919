package plugin

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/validation"
)

func FuzzEventFlag(f *testing.F) {
	f.Add("type=order.created", "Region=eu=west")
	f.Add("type=a", "TYPE=b")
	f.Add("type=", "source")
	f.Fuzz(func(t *testing.T, first, second string) {
		accepts := func(pairs ...string) bool {
			event, err := (&eventFlags{pairs: pairs}).toEvent(pflag.NewFlagSet("", pflag.ContinueOnError), nil)
			if (err != nil) != (event == nil) {
				t.Fatalf("%q gave %v, %v", pairs, event, err)
			}
			return err == nil
		}
		accepted := accepts(first, second)
		if accepted != accepts(second, first) {
			t.Errorf("the order of %q and %q matters", first, second)
		}
		if accepts(first, second, first) || accepted && !strings.Contains(strings.ToLower(first+second), "type=") {
			t.Errorf("%q and %q are accepted with a repeat, or without a type", first, second)
		}
	})
}

func FuzzAnnotationFlag(f *testing.F) {
	for _, text := range []string{"example.com/size=8m", "a=b=c", "a=", "=b", "a", "a b=c"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		settings, err := (&exposeFlags{annotations: []string{text}}).toSettings()
		if err != nil {
			return
		}
		if len(settings.Annotations) != 1 || len(validation.ValidateAnnotations(settings.Annotations, nil)) > 0 {
			t.Errorf("%q gave %q, which a server would refuse", text, settings.Annotations)
		}
		for key, value := range settings.Annotations {
			if key+"="+value != text {
				t.Errorf("%q gave %q", text, settings.Annotations)
			}
		}
	})
}
