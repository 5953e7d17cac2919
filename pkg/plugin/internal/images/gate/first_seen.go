package gate

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

const (
	// firstSeenAnnotation holds FirstSeen as JSON. It stays readable in every release.
	firstSeenAnnotation = "kubectl-deploy/first-seen"
	firstSeenVersion    = 1
	maxSightings        = 16
)

// FirstSeen holds, by container, the images that wait to be old enough.
type FirstSeen map[string]Waiting

// Waiting is one container's part of FirstSeen.
type Waiting struct {
	// On is the container's image. Once it has another, those that were waiting may be older than that.
	On string `json:"on"`
	// Seen has the oldest first.
	Seen []Sighting `json:"seen"`
}

// Sighting says when the plugin first found an image to be the one to ship.
type Sighting struct {
	Image string    `json:"image"`
	Time  time.Time `json:"time"`
}

// lacksTime is true of a missing time, which would pass for long ago, and of one that could not be stored again.
func (s Sighting) lacksTime() bool {
	_, err := s.Time.MarshalJSON()
	return s.Time.IsZero() || err != nil
}

type storedFirstSeen struct {
	Version    int       `json:"version"`
	Containers FirstSeen `json:"containers"`
}

// ReadFirstSeen returns an empty record together with any error, so that every wait starts anew.
func ReadFirstSeen(holder cluster.Object) (FirstSeen, error) {
	text, stored := holder.GetAnnotations()[firstSeenAnnotation]
	if !stored {
		return FirstSeen{}, nil
	}
	var read storedFirstSeen
	err := json.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), &read)
	if err == nil && read.Version != firstSeenVersion {
		err = fmt.Errorf("it has version %d, and this release reads version %d", read.Version, firstSeenVersion)
	}
	seen := FirstSeen{}
	for container, waiting := range read.Containers {
		seen[container] = waiting
		if slices.ContainsFunc(waiting.Seen, Sighting.lacksTime) {
			err = errors.New("an image has no time")
		}
	}
	if err != nil {
		return FirstSeen{}, fmt.Errorf("annotation %s cannot be read: %w", firstSeenAnnotation, err)
	}
	return seen, nil
}

// Store puts the record on holder, without the images that moves have caught up with.
func (f FirstSeen) Store(holder cluster.Object, moves []image.Move) error {
	kept := maps.Clone(f)
	for _, move := range moves {
		waiting := kept[move.Container]
		kept[move.Container] = Waiting{On: move.To, Seen: waiting.Seen[waiting.index(move.To)+1:]}
	}
	maps.DeleteFunc(kept, func(_ string, waiting Waiting) bool { return len(waiting.Seen) == 0 })
	if len(kept) == 0 {
		holder.RemoveAnnotation(firstSeenAnnotation)
		return nil
	}
	text, err := json.Marshal(storedFirstSeen{Version: firstSeenVersion, Containers: kept})
	holder.Annotate(firstSeenAnnotation, string(text))
	return err
}

func (w Waiting) index(name string) int {
	return slices.IndexFunc(w.Seen, func(s Sighting) bool { return image.Same(s.Image, name) })
}

// Since returns when an image was first seen, or the zero time.
func (w Waiting) Since(name string) time.Time {
	if i := w.index(name); i >= 0 {
		return w.Seen[i].Time
	}
	return time.Time{}
}

// With returns what waits once an image has been seen, while the container is on another.
func (w Waiting) With(on, name string, now time.Time) Waiting {
	seen := slices.Clone(w.Seen)
	if on != w.On {
		seen = slices.DeleteFunc(seen, func(s Sighting) bool { return !image.Same(s.Image, name) })
	}
	w = Waiting{On: on, Seen: seen}
	if w.index(name) < 0 {
		// Rounding up keeps an image from being due early.
		w.Seen = append(w.Seen, Sighting{Image: name, Time: now.UTC().Truncate(time.Second).Add(time.Second)})
	}
	w.Seen = w.Seen[max(len(w.Seen)-maxSightings, 0):]
	return w
}

// Without returns what waits once some images have been withdrawn.
func (w Waiting) Without(withdrawn func(name string) bool) Waiting {
	w.Seen = slices.DeleteFunc(slices.Clone(w.Seen), func(s Sighting) bool { return withdrawn(s.Image) })
	return w
}

// UpTo is for a source that follows some images. Those of them that came after its newest have been withdrawn.
// Of those that came in quick succession only some are kept, so that the oldest can stay until they are due.
func (w Waiting) UpTo(newest string, followed func(name string) bool, minAge time.Duration) Waiting {
	at := w.index(newest)
	crowded := at > 1 && w.Seen[at-1].Time.Sub(w.Seen[at-2].Time) < minAge/(maxSightings/2)
	return w.Without(func(name string) bool {
		return followed(name) && (w.index(name) > at || crowded && w.index(name) == at-1)
	})
}
