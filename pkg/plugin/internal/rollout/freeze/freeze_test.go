package freeze

import (
	"errors"
	"testing"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
)

func TestOf(t *testing.T) {
	now := time.Date(2027, 1, 4, 7, 0, 0, 0, time.UTC)
	for data, want := range map[string]string{
		`{version: "1", until: "2027-01-04T07:00:01Z"}`:                     "holds",
		`{version: "1", until: "2027-01-04T08:00:00+01:00"}`:                "ended",
		`{version: "1", until: "2027-01-04T07:30:00Z\n", later: "a field"}`: "holds",
		`{version: "2", until: "2027-01-04T09:00:00Z"}`:                     "unreadable",
		`{version: "1", until: "2027-01-04 09:00"}`:                         "unreadable",
		`{}`: "unreadable",
	} {
		found, err := Of(fixture.Object(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: f}, data: "+data+"}"))
		got := "ended"
		if errors.Is(err, ErrUnreadable) {
			got = "unreadable"
		} else if found.Holds(now) {
			got = "holds"
		}
		if got != want {
			t.Errorf("%s: %s, want %s", data, got, want)
		}
	}
}
