// Package rollout moves workloads to the newest image, from a registry or an OpenShift image stream.
package rollout

import (
	"slices"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// Annotations. Those of our own end in a container's name, and stay readable in every release.
const (
	trackPrefix    = "track.kubectl-deploy/"
	rejectedPrefix = "rejected.kubectl-deploy/"
	changeCause    = "kubernetes.io/change-cause"
	restartedAt    = "kubectl.kubernetes.io/restartedAt"
)

// ownCause starts every change-cause that the verb writes. Later runs know their own rollouts by it.
const ownCause = "kubectl deploy rollout-latest: "

// Types are the kinds that --all and -l cover when no type is given.
var Types = []cluster.Type{
	cluster.Deployments, cluster.StatefulSets, cluster.DaemonSets, cluster.CronJobs,
	cluster.DeploymentConfigs, cluster.ArgoRollouts, cluster.KnativeServices,
}

// Options is what the user asked for.
type Options struct {
	// Containers, if any, are the only ones to look at.
	Containers []string
	// Track, if set, overrides the containers' policies.
	Track          *image.Policy
	Pin            bool
	AllowDowngrade bool
	// Force rolls out even if no image moved. Again does so without looking anything up.
	Force, Again bool
	// AllowedRegistries, if any, are globs for the only hosts to ask. NoRegistry asks none.
	AllowedRegistries []string
	NoRegistry        bool
	// Inspect is for a plan that will only be shown: what would refuse a rollout is then no failure.
	Inspect bool
	// Wait says that the user cares whether an unchanged workload has finished its last rollout.
	Wait bool
	// OnlyOwn limits that to the rollouts that this verb began.
	OnlyOwn bool
	// Rollback has the pods read in any case, to know what to go back to.
	Rollback bool
	// Now stamps a restart.
	Now time.Time
}

// Plan is the engine's, with this verb's details.
type Plan = reconcile.Plan[Details]

// Result is the engine's, with this verb's details.
type Result = reconcile.Result[Details]

// Details is the verb's part of a report.
type Details struct {
	Containers []Container `json:"containers,omitempty"`
	// Causes has one entry per image trigger that moved.
	Causes []Cause `json:"causes,omitempty"`
	// Revision is a DeploymentConfig's latestVersion afterwards.
	Revision int64 `json:"revision,omitempty"`
	// Restart is set when pods are replaced although no image moved.
	Restart bool `json:"restart,omitempty"`
	// Before is how far the workload's last rollout had got.
	Before workload.State `json:"before,omitempty"`
	// Rollout is how --wait ended.
	Rollout    workload.State `json:"rollout,omitempty"`
	RolledBack bool           `json:"rolledBack,omitempty"`

	// workload is as it was before the write, for a wait and a rollback.
	workload workload.Workload
	// unfinished has --wait follow a rollout that an earlier run began.
	unfinished bool
	// refused says that an inspection found a change that the verb would not make now.
	refused bool
	// last is Before with its words.
	last workload.Progress
}

func (d *Details) setBefore(last workload.Progress) { d.Before, d.last = last.State, last }

// OnlyPins reports whether there are tags to pin, but no container is known to be behind.
func (d Details) OnlyPins() bool {
	return d.has(Unpinned) && !d.has(Behind)
}

func (d Details) has(state State) bool {
	return slices.ContainsFunc(d.Containers, func(c Container) bool { return c.State == state })
}

// Unfinished reports whether there is nothing to write, but a rollout to wait for.
func Unfinished(result Result) bool { return result.Details.unfinished }

// Refused reports whether the workload's state stands in the way of its pending change.
func (d Details) Refused() bool { return d.refused }

// State says how a container stands against its source.
type State string

// The states, as reports spell them.
const (
	Current State = "current"
	Behind  State = "behind"
	// Unpinned containers are not known to be behind, but get their digest written.
	Unpinned   State = "unpinned"
	Untracked  State = "untracked"
	Rejected   State = "rejected"
	Unresolved State = "unresolved"
)

// Container is what was found for one container.
type Container struct {
	Name    string `json:"name"`
	Init    bool   `json:"init,omitempty"`
	Current string `json:"current"`
	// Running is the digest that the pods ran, when Current does not say.
	Running string `json:"running,omitempty"`
	Latest  string `json:"latest,omitempty"`
	// Policy is set for a container that follows a registry, and Stream for one that follows a trigger.
	Policy string `json:"policy,omitempty"`
	Stream string `json:"stream,omitempty"`
	// Automatic says that the cluster itself fires the container's trigger.
	Automatic bool  `json:"automatic,omitempty"`
	State     State `json:"state"`
	// Reason says in a few words why the container is untracked or unresolved.
	Reason string `json:"reason,omitempty"`

	// serving is what the ready pods ran, if none of them ran Current.
	serving string
	// underWay says that Current is what an earlier run wrote, in a rollout that has not finished.
	underWay bool
}

// ran returns Current, with the digest that the pods ran if it has none of its own.
func (c Container) ran() string {
	if ref, err := image.Parse(c.Current); err == nil && c.Running != "" {
		return ref.Pinned(c.Running).String()
	}
	return c.Current
}

// Moves reports whether the container's image is to be written.
func (c Container) Moves() bool { return c.State == Behind || c.State == Unpinned }

// Cause is one reason for a rollout, in the form of a DeploymentConfig's status.details.
type Cause struct {
	Type         string        `json:"type"`
	ImageTrigger *ImageTrigger `json:"imageTrigger,omitempty"`
}

// ImageTrigger names the stream tag that moved.
type ImageTrigger struct {
	From cluster.Ref `json:"from"`
}
