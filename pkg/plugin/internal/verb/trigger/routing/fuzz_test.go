package routing

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
)

func FuzzEventFile(f *testing.F) {
	f.Add(`{"specversion": 1.0, "Type": "a", "count": 3, "urgent": true, "subject": null, "data": {"a": [1]}}`)
	f.Add("\ufeff" + `{"type": "a", "TYPE": "b"}`)
	f.Add(`{"type": "a", "count": 2147483648}`)
	f.Add("\xff\xfe{\x00}\x00")
	f.Fuzz(func(t *testing.T, text string) {
		attributes, err := ReadAttributes(strings.NewReader(text))
		if (err != nil) != (attributes == nil) {
			t.Fatalf("got %v, %v", attributes, err)
		}
		if err != nil {
			return
		}
		if _, hasData := attributes["data"]; hasData {
			t.Error("the data is taken for an attribute")
		}
		written, _ := json.Marshal(attributes) // Text cannot fail.
		if again, err := ReadAttributes(bytes.NewReader(written)); err != nil || !maps.Equal(again, attributes) {
			t.Errorf("%q reads back as %q, %v", attributes, again, err)
		}
	})
}

func FuzzEventAttribute(f *testing.F) {
	f.Add("region", "eu")
	f.Add("source", "/shop")
	f.Add("time", "yesterday")
	f.Add("specversion", "0.3")
	f.Add("Bad-Name", "")
	// A Broker sets, drops or respells these.
	rewritten := []string{
		arrivalTime, timeToLive, "time", "subject", "dataschema", "schemaurl",
		"datacontenttype", "datamediatype", "datacontentencoding",
	}
	f.Fuzz(func(t *testing.T, name, value string) {
		given := map[string]string{"type": "a"}
		given[name] = value
		event, err := NewEvent(given, time.Time{})
		if err != nil || slices.Contains(rewritten, name) {
			return
		}
		if got, present := event.attribute(name); got != value || !present || !attributeName.MatchString(name) {
			t.Errorf("%q=%q reads back as %q", name, value, got)
		}
	})
}
