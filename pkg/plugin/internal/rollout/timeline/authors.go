package timeline

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

const (
	// kubectlApply stands for both ways in which kubectl applies.
	kubectlApply = "kubectl-apply"
	// controllerLag is how long after a write its revision is expected to have been made.
	controllerLag = 2 * time.Second
	// clockSlack is how far a revision may seem to be older than the plugin's write that led to it.
	clockSlack = time.Minute
)

// findTool names the tool of one change, and for a revision that was used again, its time.
// The server keeps only the last writer of each field, so only a field that has not changed since is proof.
func (t Timeline) findTool(i int) {
	change := &t.Changes[i]
	writer, found := t.provenWriter(i)
	switch {
	case found:
		change.Tool = toolName(writer)
		if change.Time.IsZero() && change.Current {
			change.Time = writer.Time
		}
	case i > 0 && change.revision.ownCause != "" && change.revision.ownCause != t.Changes[i-1].revision.ownCause:
		change.Tool = cluster.FieldManager
	default:
		writer, found = t.manifestWriter()
		if found && (len(change.Differences) == 0 || change.touches(writer)) {
			change.Tool, change.ToolGuessed = toolName(writer), true
		}
	}
}

func (t Timeline) provenWriter(i int) (cluster.TemplateWriter, bool) {
	change := t.Changes[i]
	if change.Created {
		return t.manifestWriter()
	}
	// Of two managers that own a field, the later has only applied the value that it had.
	writers := slices.SortedStableFunc(slices.Values(t.workload.Holder.TemplateWriters()),
		func(a, b cluster.TemplateWriter) int { return a.Time.Compare(b.Time) })
	change.Differences = slices.DeleteFunc(slices.Clone(change.Differences), func(d Difference) bool {
		return d.Action == Removed || slices.ContainsFunc(t.Changes[i+1:], d.isChangedBy)
	})
	if first := slices.IndexFunc(writers, change.touches); first >= 0 {
		return writers[first], true
	}
	// Nobody owns what has been removed, and without an earlier template nothing is known to differ.
	if !change.Current || len(change.Differences) > 0 || len(writers) == 0 {
		return cluster.TemplateWriter{}, false
	}
	newest := writers[len(writers)-1]
	return newest, !newest.Time.Before(t.notBefore(i).Add(-controllerLag))
}

// notBefore returns the time of a change, or else that of the last before it that has one.
func (t Timeline) notBefore(i int) time.Time {
	for _, change := range slices.Backward(t.Changes[:i+1]) {
		if !change.Time.IsZero() {
			return change.Time
		}
	}
	return time.Time{}
}

func (d Difference) isChangedBy(change Change) bool {
	return slices.ContainsFunc(change.Differences, func(other Difference) bool {
		shared := min(len(d.path), len(other.path))
		return slices.Equal(d.path[:shared], other.path[:shared])
	})
}

func (c Change) touches(writer cluster.TemplateWriter) bool {
	return slices.ContainsFunc(c.Differences, func(d Difference) bool { return writer.Owns(d.path...) })
}

// manifestWriter returns the manager that has named the workload's first container, as only a whole manifest does.
func (t Timeline) manifestWriter() (cluster.TemplateWriter, bool) {
	containers := t.Current().revision.template.Spec.Containers
	for _, writer := range t.workload.Holder.TemplateWriters() {
		if len(containers) > 0 && writer.Owns("spec", "containers", containers[0].Name, "name") {
			return writer, true
		}
	}
	return cluster.TemplateWriter{}, false
}

func toolName(writer cluster.TemplateWriter) string {
	if writer.Manager == "kubectl-client-side-apply" || writer.Manager == "kubectl" && writer.Applies {
		return kubectlApply
	}
	return writer.Manager
}

// isByHand picks a change that kubectl has made from no manifest.
func (c Change) isByHand() bool {
	return !c.ToolGuessed && strings.HasPrefix(c.Tool, "kubectl") && c.Tool != kubectlApply
}

// placeWrites finds the change that each of the plugin's writes has made. They are in the same order.
func (t Timeline) placeWrites(memory record.Memory) {
	writes := slices.DeleteFunc(slices.Clone(memory.Writes()), func(write record.Write) bool { return write.Canary })
	rest := t.Changes
	if len(writes) > 0 && workload.HasTemplate(t.workload.Holder, writes[0].Template) && t.mayEndWith(writes[0]) {
		last := writes[0]
		rest[len(rest)-1].setWrite(last)
		writes, rest = writes[1:], rest[:len(rest)-1]
	}
	for _, write := range slices.Backward(writes) {
		if i := bestMatch(rest, write); i >= 0 {
			rest[i].setWrite(write)
			rest = rest[i+1:]
		}
	}
}

// mayEndWith is asked about a write whose template the workload has. Another tool may have brought that back.
func (t Timeline) mayEndWith(write record.Write) bool {
	current, earlier := t.Current(), t.Changes[:len(t.Changes)-1]
	ownedByOther := current.Tool != "" && current.Tool != cluster.FieldManager && !current.ToolGuessed
	return len(earlier) == 0 || current.fits(write) && (!ownedByOther || bestMatch(earlier, write) < 0)
}

// bestMatch returns the first change that fits a write, but prefers one that is not clearly older than it.
func bestMatch(changes []Change, write record.Write) int {
	best := -1
	for i, change := range changes {
		if !change.fits(write) {
			continue
		}
		best = i
		if change.Time.IsZero() || change.Time.After(write.Time.Add(-clockSlack)) {
			break
		}
	}
	return best
}

// fits reports whether a change has made the moves of a write, and nothing else.
func (c Change) fits(write record.Write) bool {
	moved := map[string]bool{}
	for _, move := range write.Moves {
		container, _ := workload.ContainerOf(corev1.Pod{Spec: c.revision.template.Spec}, move.Container)
		if !move.Inherited && container.Image != move.To {
			return false
		}
		moved[move.Container] = !move.Inherited
	}
	foreign := func(d Difference) bool { return d.Kind != Restart && (d.Kind != Image || !moved[d.Container]) }
	return !c.Created && !slices.ContainsFunc(c.Differences, foreign)
}

func (c *Change) setWrite(write record.Write) {
	c.Write, c.Time, c.Tool, c.ToolGuessed = &write, write.Time, cluster.FieldManager, false
}
