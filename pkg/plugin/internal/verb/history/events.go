package history

import (
	"slices"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/timeline"
)

// sameApply is how far apart another tool's like changes to several workloads may be, and still be one row.
const sameApply = 5 * time.Second

// event is one row: what a run, or one call of another tool, did in a namespace.
type event struct {
	by             string
	time, sortTime time.Time
	// Each of workloads has its part in runs, or else in changes.
	workloads []cluster.Ref
	runs      []Run
	changes   []timeline.Change
}

// eventKey is equal for the parts of one event.
type eventKey struct {
	context, namespace, by string
	// what is a run's ID, or what another tool has changed.
	what string
}

// byEvent returns a result for each event, the newest first.
func byEvent(results []Result) (rows []Result) {
	events := map[eventKey][]*event{}
	join := func(result Result, key eventKey, belongs func(*event) bool, moment, sortTime time.Time) *event {
		key.context, key.namespace = result.Context, result.Target.Namespace
		i := slices.IndexFunc(events[key], belongs)
		if i < 0 {
			i, events[key] = len(events[key]), append(events[key], &event{by: key.by, time: moment})
			row := Result{Context: result.Context, Target: result.Target, Data: Details{event: events[key][i]}}
			rows = append(rows, row)
		}
		e := events[key][i]
		e.workloads = append(e.workloads, result.Target)
		if sortTime.After(e.sortTime) {
			e.sortTime = sortTime
		}
		return e
	}
	for _, result := range results {
		for _, run := range result.Data.Runs {
			// Only the time tells apart the writes that have no ID.
			belongs := func(e *event) bool { return run.ID != "" || e.time.Equal(run.Time) }
			e := join(result, eventKey{by: run.verb(), what: run.ID}, belongs, run.Time, run.sortTime)
			e.runs = append(e.runs, run)
		}
		for _, change := range result.Data.Changes {
			belongs := func(e *event) bool {
				return !change.Time.IsZero() && e.time.Sub(change.Time).Abs() <= sameApply &&
					e.workloads[len(e.workloads)-1] != result.Target
			}
			key := eventKey{by: toolOf(change), what: changeWords(change, true)}
			e := join(result, key, belongs, change.Time, change.SortTime)
			e.changes = append(e.changes, change)
		}
	}
	slices.SortStableFunc(rows, func(a, b Result) int { return b.Data.event.sortTime.Compare(a.Data.event.sortTime) })
	return rows
}

func (r Run) verb() string {
	if r.Rollback {
		return "rollback"
	}
	return r.Verb
}

func toolOf(change timeline.Change) string {
	if change.ToolGuessed {
		return change.Tool + "?"
	}
	return change.Tool
}
