package migration

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

const (
	// recordPrefix is followed by a migration's key, in an annotation on the CronJob, which outlasts the Job.
	// It holds a state and a time. It stays readable in every release.
	recordPrefix = "migration.kubectl-deploy/"
	maxRecords   = 500
)

// State says how far a migration has got.
type State string

// The states, as reports spell them. The record holds only Started, Succeeded and Failed.
const (
	Due       State = "due"
	Started   State = "started"
	Succeeded State = "succeeded"
	Failed    State = "failed"
	// DoneBefore means that an earlier run has seen it succeed.
	DoneBefore State = "doneBefore"
)

// StateIn returns what a CronJob's record says of the migration.
func (m Migration) StateIn(cronJob cluster.Object) State { return recordedState(cronJob, m.Key()) }

func recordedState(cronJob cluster.Object, key string) State {
	text, recorded := cronJob.GetAnnotations()[recordPrefix+key]
	switch word, _, _ := strings.Cut(strings.TrimSpace(text), " "); {
	case !recorded:
		return Due
	case State(word) == Succeeded:
		return DoneBefore
	case State(word) == Failed:
		return Failed
	default:
		return Started // What cannot be read is no leave to run it again.
	}
}

// recordedKeys returns those of all migrations on record, the oldest first.
func recordedKeys(cronJob cluster.Object) (keys []string) {
	annotations := cronJob.GetAnnotations()
	for _, annotation := range slices.Sorted(maps.Keys(annotations)) {
		if key, isRecord := strings.CutPrefix(annotation, recordPrefix); isRecord {
			keys = append(keys, key)
		}
	}
	timeOf := func(key string) string {
		_, moment, _ := strings.Cut(annotations[recordPrefix+key], " ")
		return moment
	}
	slices.SortStableFunc(keys, func(a, b string) int { return strings.Compare(timeOf(a), timeOf(b)) })
	return keys
}

// store changes a copy of the CronJob.
func store(cronJob cluster.Object, key string, state State, now time.Time) {
	cronJob.RemoveAnnotation(recordPrefix + key)
	others := recordedKeys(cronJob)
	for _, oldest := range others[:max(len(others)+1-maxRecords, 0)] {
		cronJob.RemoveAnnotation(recordPrefix + oldest)
	}
	cronJob.Annotate(recordPrefix+key, string(state)+" "+now.UTC().Format(time.RFC3339))
}
