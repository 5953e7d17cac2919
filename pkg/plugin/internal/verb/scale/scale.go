// Package scale sets replica counts through the scale subresource, and parks and restores workloads.
package scale

import (
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// Types are the kinds that --park and --restore cover when no type is given.
var Types = []cluster.Type{
	cluster.Deployments, cluster.StatefulSets, cluster.ReplicaSets, cluster.ReplicationControllers,
	cluster.DeploymentConfigs, cluster.ArgoRollouts,
}

// Mode is the way in which the new count is given.
type Mode int

// The modes.
const (
	Set Mode = iota
	By
	Park
	Restore
	// Inspect changes nothing, and only fills in the details.
	Inspect
)

// Options is what the user asked for.
type Options struct {
	Mode     Mode
	Replicas int32
	Step     Step
	// CurrentReplicas and ResourceVersion, when set, must match for the object to be scaled.
	CurrentReplicas *int32
	ResourceVersion string
	// Force parks at the cost of volumes, and restores over a count that was set by hand.
	Force bool
	// CronJobs has a search, or files, take CronJobs too.
	CronJobs bool
	// Searched says that the targets were found by --all or -l rather than named.
	Searched bool
	// FromFiles says that they were found by -f or -k, which is no wish to park any one of them.
	FromFiles bool
	// Wait waits until the wanted replicas are ready and the surplus ones are gone.
	Wait bool
	// ShowObjects says that the objects will be printed, and so must show the new count.
	ShowObjects bool
}

// Plan is the engine's, with this verb's data.
type Plan = reconcile.Plan[Data]

// Result is the engine's, with this verb's data.
type Result = reconcile.Result[Data]

// Data is what is known of one object.
type Data struct {
	Details
	layout layout
}

// Details is the verb's part of a report. A count that is not known is left out.
type Details struct {
	From  *int32 `json:"from,omitempty"`
	To    *int32 `json:"to,omitempty"`
	Ready *int32 `json:"ready,omitempty"`
	// Parked is the count that is remembered afterwards.
	Parked *int32 `json:"parked,omitempty"`
	// WasSuspended and Suspended stand in for From and To on a CronJob.
	WasSuspended *bool `json:"wasSuspended,omitempty"`
	Suspended    *bool `json:"suspended,omitempty"`
	// Autoscaler names the HorizontalPodAutoscaler or ScaledObject that sets the count.
	Autoscaler string `json:"autoscaler,omitempty"`
	// Wait is how --wait ended.
	Wait workload.State `json:"wait,omitempty"`
}

func (o Options) parksOrRestores() bool { return o.Mode == Park || o.Mode == Restore }
