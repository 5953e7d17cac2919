// Package timeline tells how a workload's pod template has changed, when, and by which tool.
// It goes by the revisions that controllers keep, the field managers, and the plugin's own record.
package timeline

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// Change is one change to a pod template. What the cluster no longer knows of it is left out.
type Change struct {
	Revision int64     `json:"revision,omitempty"`
	Time     time.Time `json:"time,omitzero"`
	// Tool is the field manager that made it. ToolGuessed says that this only is the manager of those fields now.
	Tool        string `json:"tool,omitempty"`
	ToolGuessed bool   `json:"toolGuessed,omitempty"`
	// Created marks the template that the workload began with.
	Created bool `json:"created,omitempty"`
	// Differences are empty if no earlier template is kept.
	Differences []Difference `json:"differences"`
	// Current says that the workload has this template now.
	Current bool `json:"current"`

	// Write is set if the plugin made the change, and still has a record of it.
	Write *record.Write `json:"-"`
	// SortTime rises from each change to the next, whatever the clocks that gave their Times.
	SortTime time.Time `json:"-"`

	revision revision
}

// Timeline holds a workload's changes, the oldest first. It has at least that to the present template.
type Timeline struct {
	Changes []Change
	// Err says why the earlier templates could not be read.
	Err error

	workload workload.Workload
}

// Read returns a workload's timeline.
func Read(ctx context.Context, reads cluster.Reader, w workload.Workload, memory record.Memory) Timeline {
	var kept []cluster.Object
	var err error
	if query, hasRevisions := Query(w.Object); hasRevisions {
		kept, err = reads.List(ctx, query)
	}
	t := Of(w, kept, memory)
	t.Err = err
	return t
}

// Of is Read for the objects of the workload's Query. Without any, it tells only of the present template.
func Of(w workload.Workload, kept []cluster.Object, memory record.Memory) Timeline {
	t := Timeline{workload: w}
	revisions := revisionsOf(w, kept)
	for i, r := range revisions {
		change := Change{Revision: r.number, Time: r.made, Differences: []Difference{}, revision: r}
		change.Created, change.Current = r.number == 1, i == len(revisions)-1
		if i > 0 {
			change.Differences = append(change.Differences, compare(revisions[i-1].template, r.template)...)
		}
		t.Changes = append(t.Changes, change)
	}
	for i := range t.Changes {
		t.findTool(i)
	}
	t.placeWrites(memory)
	t.setSortTimes(memory)
	return t
}

func (t Timeline) setSortTimes(memory record.Memory) {
	var earliest time.Time
	for i := range t.Changes {
		change := &t.Changes[i]
		change.SortTime = change.Time
		if change.Write == nil && !change.Time.IsZero() {
			// The server notes whole seconds, and the plugin's record parts of one.
			change.SortTime = change.Time.Add(time.Second - time.Millisecond)
		}
		if change.Current && change.Write == nil && !change.Created {
			for _, entry := range memory.Entries() {
				if !entry.Canary {
					earliest = later(earliest, entry.SortTime)
				}
			}
		}
		change.SortTime = later(change.SortTime, earliest.Add(time.Microsecond))
		earliest = change.SortTime
	}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// Current returns the change that gave the workload its present template.
func (t Timeline) Current() Change { return t.Changes[len(t.Changes)-1] }

// Since returns the changes that may have been made at or after a moment. One without a time came before the next.
func (t Timeline) Since(moment time.Time) []Change {
	for i, change := range slices.Backward(t.Changes) {
		if !change.Time.IsZero() && change.Time.Before(moment) {
			return t.Changes[i+1:]
		}
	}
	return t.Changes
}

// Before returns the last change that gave the workload the template which it had before a run, if that is known.
func (t Timeline) Before(run string) (Change, bool) {
	i := slices.IndexFunc(t.Changes, func(change Change) bool { return change.Write != nil && change.Write.ID == run })
	for _, change := range slices.Backward(t.Changes) {
		if i > 0 && len(compare(change.revision.template, t.Changes[i-1].revision.template)) == 0 {
			return change, true
		}
	}
	return Change{}, false
}

// DifferencesFrom returns what sets the present template apart from that of an earlier change.
func (t Timeline) DifferencesFrom(earlier Change) []Difference {
	return compare(earlier.revision.template, t.Current().revision.template)
}

// Previous returns the change before the current one, if that is known.
func (t Timeline) Previous() (Change, bool) {
	if len(t.Changes) < 2 {
		return Change{}, false
	}
	return t.Changes[len(t.Changes)-2], true
}

// LastServing returns the newest earlier change that some ready pod was made from.
func (t Timeline) LastServing(pods []corev1.Pod) (Change, bool) {
	for _, change := range slices.Backward(t.Changes) {
		serves := func(pod corev1.Pod) bool { return workload.PodReady(pod) && change.revision.has(pod) }
		if change.revision.name != t.Current().revision.name && slices.ContainsFunc(pods, serves) {
			return change, true
		}
	}
	return Change{}, false
}

// Author names who made a change, for a sentence.
func (c Change) Author() string {
	switch {
	case c.Write != nil && c.Write.ID != "":
		return fmt.Sprintf("run %s", c.Write.ID)
	case c.Tool == "" || c.ToolGuessed:
		return "someone"
	default:
		return c.Tool
	}
}
