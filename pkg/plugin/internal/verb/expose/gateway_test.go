package expose

import (
	"slices"
	"testing"
)

func TestAListenerAdmitsOnlyItsOwnNamespaceByDefault(t *testing.T) {
	l, route := listener{Protocol: "HTTP"}, applicant{host: "a.example.com", protocol: "HTTP"}
	if got := l.refusals(route); !slices.Equal(got, []string{"allows only its own namespace"}) {
		t.Errorf("by default: %q", got)
	}
	l.AllowedRoutes.Namespaces.From = "All"
	if got := l.refusals(route); len(got) > 0 {
		t.Errorf("from all: %q", got)
	}
}
