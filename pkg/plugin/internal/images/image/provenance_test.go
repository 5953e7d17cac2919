package image

import (
	"testing"
	"time"
)

func TestOnlyADateThatIsTheImagesOwnCounts(t *testing.T) {
	const epoch, march, may, future = "1970-01-01T00:00:00Z", "2025-03-01T00:00:00Z", "2025-05-01T00:00:00Z",
		"2031-01-01T00:00:00Z"
	created := func(date string) map[string]string {
		return map[string]string{"org.opencontainers.image.created": date}
	}
	now := time.Date(2025, time.June, 1, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct{ built, label, annotation, want string }{
		{built: may, label: march, want: may},
		{built: march, label: may, want: may},
		{label: march, want: march},
		{built: epoch, label: march},
		{built: future, label: march},
		{built: epoch, label: march, annotation: may, want: may},
	} {
		got := ProvenanceOf([]map[string]string{created(c.annotation)}, c.built, created(c.label), now)
		if want, _ := time.Parse(time.RFC3339, c.want); !got.Created.Equal(want) {
			t.Errorf("%+v: got %s", c, got.Created)
		}
	}
}
