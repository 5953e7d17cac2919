package routing

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

func mustSpec(t *testing.T, text string) (spec Spec) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &spec); err != nil {
		t.Fatal(err)
	}
	return spec
}

func mustEvent(t testing.TB, attributes map[string]string) Event {
	t.Helper()
	event, err := NewEvent(attributes, time.Time{})
	if err != nil {
		t.Fatal(err)
	}
	return event
}

func TestItDecidesAsKnativeDid(t *testing.T) {
	var recorded struct {
		Events map[string]map[string]string
		Cases  []struct {
			Spec     Spec
			Verdicts map[string]Verdict
		}
	}
	text, err := os.ReadFile("../../../../../../hack/recorded/knative-filters.json")
	if err = cmp.Or(err, json.Unmarshal(text, &recorded)); err != nil || len(recorded.Cases) == 0 {
		t.Fatal("no cases:", err)
	}
	for _, c := range recorded.Cases {
		for name, want := range c.Verdicts {
			if want == "panic" {
				want = Unknown
			}
			if got := c.Spec.Decide(mustEvent(t, recorded.Events[name])); got.Verdict != want || got.Reason == "" {
				t.Errorf("%s on %s: got %+v, want %s", c.Spec, name, got, want)
			}
		}
	}
}

var order = map[string]string{"type": "order.created", "source": "/shop/eu", "region": "eu", "knativebrokerttl": "9"}

func TestGrounds(t *testing.T) {
	const miss, hollow = "{exact: {region: us}}", "{all: [{}]}"
	for _, c := range []struct {
		filters          string
		verdict          Verdict
		reason, nearMiss string
	}{
		{"{exact: {type: order.craeted}}", Dropped, `to be "order.craeted", but it is "order.created"`, "one slip"},
		{"{prefix: {type: Order.}}", Dropped, "to start with", "only in case"},
		{"{exact: {regoin: eu}}", Dropped, "the event has none", "attribute regoin"},
		{"{exact: {type: order.updated}}", Dropped, "", ""},
		{"{exact: {source: /shop/us}}", Dropped, "", ""},
		{`{cesql: "type = 'Order.created'"}`, Dropped, `is false, where type is "order.created"`, "only in case"},
		{"{cesql: EXISTS knativebrokerttl}", Dropped, "", ""},
		{"{cesql: EXISTS knativearrivaltime}", Delivered, "", ""},
		{"{exact: {type: x, source: ''}}", Delivered, "nothing filters it", ""},
		{"{cesql: 'type = = ('}", Delivered, "nothing filters it", ""},
		{"{any: [" + miss + "," + hollow + "]}", Delivered, "last entry", ""},
		{"{any: [" + hollow + "," + miss + "]}", Unknown, "earlier events", ""},
		{"{cesql: '" + strings.Repeat("(", 5000) + "TRUE" + strings.Repeat(")", 5000) + "'}",
			Unknown, "too complex", ""},
	} {
		got := mustSpec(t, "filters: ["+c.filters+"]").Decide(mustEvent(t, order))
		nearAsWanted := strings.Contains(got.NearMiss, c.nearMiss) && (c.nearMiss != "" || got.NearMiss == "")
		if got.Verdict != c.verdict || !strings.Contains(got.Reason, c.reason) || !nearAsWanted {
			t.Errorf("%.80s: got %.200v", c.filters, got)
		}
	}
}

func TestPitfalls(t *testing.T) {
	for filters, want := range map[string]code.Code{
		"{}":                                 code.FilterDropped,
		"{cesql: 'a b ('}":                   code.FilterDropped,
		"{not: {suffix: {a: b, c: ''}}}":     code.EmptyFilterValue,
		"{cesql: region}":                    code.FilterNotBoolean,
		"{cesql: priority + 1}":              code.FilterNotBoolean,
		"{cesql: LOWER(subject)}":            code.FilterNotBoolean,
		"{cesql: a AND b or c}":              code.FilterAmbiguous,
		"{cesql: a AND (b OR c) AND d}":      "",
		`{cesql: "a = 'x OR y' AND b > 1"}`:  "",
		"{cesql: EXISTS a AND time > '202'}": "",
	} {
		var got code.Code
		for _, finding := range mustSpec(t, "filters: ["+filters+"]").Pitfalls(cluster.Ref{}) {
			got += finding.Code
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", filters, got, want)
		}
	}
}

func TestEventFiles(t *testing.T) {
	got, err := ReadAttributes(strings.NewReader(
		"\ufeff" + `{"Type": "a", "priority": 5, "urgent": true, "subject": null, "data": {"x": 1}}`))
	if want := map[string]string{"type": "a", "priority": "5", "urgent": "true"}; !maps.Equal(got, want) || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	badFiles := []string{"", "[{}]", `{"a": 1.5}`, `{"a": {}}`, `{"a": 1, "a": 2}`, `{"a": 1, "A": 2}`, "{}{}"}
	for _, bad := range badFiles {
		if _, err := ReadAttributes(strings.NewReader(bad)); err == nil {
			t.Errorf("%s was taken", bad)
		}
	}
}

func FuzzExpression(f *testing.F) {
	seeds := []string{"type LIKE 'a%'", "SUBSTRING(type, -99, 3) = ''", "1 / 0", "'", "-2147483648 % -1 = 0"}
	for _, seed := range seeds {
		f.Add(seed)
	}
	event := mustEvent(f, order)
	f.Fuzz(func(t *testing.T, text string) {
		spec := Spec{Filters: []Filter{{CESQL: text}}}
		if got := spec.Decide(event); got.Verdict == Unknown && got.Reason == "" {
			t.Errorf("%q has no verdict, and no reason", text)
		}
		spec.Pitfalls(cluster.Ref{})
	})
}
