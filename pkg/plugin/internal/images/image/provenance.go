package image

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Provenance is what a publisher says of an image.
type Provenance struct {
	// Created is zero if the image has no date that can be true.
	Created  time.Time `json:"created,omitzero"`
	Source   string    `json:"source,omitempty"`
	Revision string    `json:"revision,omitempty"`
}

// firstImages is the year of Docker's first release. Reproducible builds give dates such as 1970 and 1980.
var firstImages = time.Date(2013, time.January, 1, 0, 0, 0, 0, time.UTC)

// ProvenanceOf reads annotations, the most telling first, and the date and labels of the configuration.
func ProvenanceOf(annotations []map[string]string, built string, labels map[string]string, now time.Time) Provenance {
	sets := append(slices.Clone(annotations), labels)
	first := func(key, forerunner string) string {
		for _, set := range sets {
			if value := cmp.Or(set["org.opencontainers.image."+key], set["org.label-schema."+forerunner]); value != "" {
				return strings.TrimSpace(value)
			}
		}
		return ""
	}
	p := Provenance{Source: withoutLogin(first("source", "vcs-url")), Revision: first("revision", "vcs-ref")}
	// A label may be inherited from the base image, so it can only make a true date later.
	p.Created = possibleDate(built, now)
	if p.Created.IsZero() && built != "" {
		sets = annotations
	}
	if stated := possibleDate(first("created", "build-date"), now); stated.After(p.Created) {
		p.Created = stated
	}
	return p
}

func possibleDate(text string, now time.Time) time.Time {
	date, err := time.Parse(time.RFC3339, text)
	if err != nil || !date.After(firstImages) || !date.Before(now.Add(time.Hour)) {
		return time.Time{}
	}
	return date.UTC()
}

// withoutLogin drops the token that a CI job's clone URL may hold.
func withoutLogin(source string) string {
	address, err := url.Parse(source)
	if err != nil || address.User == nil {
		return source
	}
	address.User = nil
	return address.String()
}

var (
	sourceForm = regexp.MustCompile(
		`^(?:(?:git\+)?(?:https?|ssh|git)://|git@)([\w.-]+)[:/]([\w./-]+?)(?:\.git)?/?(?:#.*)?$`)
	commitForm = regexp.MustCompile(`^[0-9a-f]{7,64}$`)
	// comparePaths says where each known host compares two commits.
	comparePaths = map[string]string{"github.com": "compare", "codeberg.org": "compare", "gitlab.com": "-/compare"}
)

// CompareLink returns the page that shows what has changed since p, or nothing.
func (p Provenance) CompareLink(newer Provenance) string {
	from, to := sourceForm.FindStringSubmatch(p.Source), sourceForm.FindStringSubmatch(newer.Source)
	commits := commitForm.MatchString(p.Revision) && commitForm.MatchString(newer.Revision)
	if from == nil || to == nil || !slices.Equal(from[1:], to[1:]) || !commits || p.Revision == newer.Revision {
		return ""
	}
	if page, known := comparePaths[from[1]]; known {
		return fmt.Sprintf("https://%s/%s/%s/%s...%s", from[1], from[2], page, p.Revision, newer.Revision)
	}
	return ""
}
