package wait

import (
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// Finding returns the finding for a wait that did not end in Done. failure is the code for a Failed one.
func Finding(target cluster.Ref, progress workload.Progress, failure code.Code) reconcile.Finding {
	about := failure
	switch progress.State {
	case workload.Passive:
		return reconcile.Note(code.NotWaiting, target, "not waiting further: %s", progress.Message)
	case workload.TimedOut:
		about = code.WaitTimedOut
	case workload.Superseded:
		about = code.Superseded
	case workload.Interrupted:
		about = code.Interrupted
	case workload.Unknown:
		about = code.CannotWait
	}
	return reconcile.Error(about, target, "%s", progress.Message)
}

var endings = map[workload.State]string{
	workload.Failed:      ", then failed",
	workload.TimedOut:    ", then timed out",
	workload.Superseded:  ", then superseded",
	workload.Interrupted: ", wait interrupted",
	workload.Unknown:     ", cannot wait",
}

// Ending returns what a table's result adds, after the word for the write, for a wait that went wrong.
func Ending(state workload.State) string { return endings[state] }
