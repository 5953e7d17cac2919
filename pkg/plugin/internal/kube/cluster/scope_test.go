package cluster

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"
)

func podsOf(target Object) []Query {
	return []Query{
		{Resource: Pods.Resource, Namespace: target.GetNamespace(), Labels: labels.SelectorFromSet(target.GetLabels())},
	}
}

func labelled(t Type, namespace, name string, set map[string]string) Object {
	object := t.Stub(namespace, name)
	object.SetLabels(set)
	return object
}

// Whichever request answers a query, it loses none of the query's pods and keeps none that no target asks for.
func TestSharedRequestsKeepExactlyWhatIsExpected(t *testing.T) {
	namespaces := rapid.StringMatching("n[0-9][01]?")
	sets := rapid.MapOfN(rapid.SampledFrom([]string{"app", "tier"}), rapid.StringMatching("[a-c]"), 1, 2)
	shared := 0
	rapid.Check(t, func(t *rapid.T) {
		targets := make([]Target, rapid.IntRange(1, 30).Draw(t, "targets"))
		for i := range targets {
			targets[i].Object = labelled(Deployments, namespaces.Draw(t, "namespace"), fmt.Sprint(i),
				sets.Draw(t, "selector"))
		}
		scope := NewScope(targets, podsOf)
		pod := labelled(Pods, namespaces.Draw(t, "namespace"), "p", sets.Draw(t, "labels"))
		expected := false
		for _, target := range targets {
			expected = expected || podsOf(target.Object)[0].Matches(pod)
		}
		query := podsOf(targets[0].Object)[0]
		for _, request := range scope.requests(query) {
			kept := request.Matches(pod) && request.keeps(pod)
			if query.Matches(pod) && !kept || kept && !expected {
				t.Fatalf("the request for %v keeps the pod: %t", request.Labels, kept)
			}
			if request.group != nil {
				shared++
			}
		}
	})
	if shared == 0 {
		t.Error("no request was ever shared")
	}
}

func TestRequestsForManyTargets(t *testing.T) {
	for count, want := range map[int]string{1: "app=web-0", 2: "app in (web-0,web-1)", 1000: "app"} {
		targets := make([]Target, count)
		for i := range targets {
			name := fmt.Sprint("web-", i)
			targets[i].Object = labelled(Deployments, "shop", name, labels.Set{"app": name})
		}
		scope := NewScope(targets, podsOf)
		if got := scope.requests(podsOf(targets[0].Object)[0])[0].Labels.String(); got != want {
			t.Errorf("%d targets: the server is asked for %.50q, want %q", count, got, want)
		}
		unexpected := podsOf(labelled(Deployments, "shop", "other", labels.Set{"app": "other"}))[0]
		if got := scope.requests(unexpected); len(got) != 1 || !strings.Contains(got[0].Labels.String(), "other") {
			t.Errorf("%d targets: pods that were not expected are read with %v", count, got)
		}
	}
}
