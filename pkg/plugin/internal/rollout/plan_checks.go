package rollout

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// checkWaves stops a Staged run that is bound to fail half way, or whose waves would prove nothing.
// shared are the waves that have left some workloads to another context.
func checkWaves(drafts []*draft, waves int, images []string, shared sets.Set[int]) (*Stop, []reconcile.Finding) {
	var c waveCheck
	for _, d := range drafts {
		if refusal, found := refusalOf(d, images); found && d.Declined != reconcile.Failed {
			d.decline(refusal)
		}
		if d.Declined == reconcile.Failed {
			c.stopAs(d.subject("has failed"))
		}
	}
	goesBack := slices.ContainsFunc(drafts, func(d *draft) bool { return d.Reversal != nil })
	if c.stop != nil || goesBack || len(images) == 0 {
		return c.stop, nil
	}
	for wave := 1; wave < waves; wave++ {
		if !shared.Has(wave) {
			c.requireWork(drafts, wave)
		}
	}
	for wave := 2; wave <= waves && c.stop == nil; wave++ {
		c.requireTried(drafts, wave)
	}
	return c.stop, c.findings
}

func refusalOf(d *draft, images []string) (reconcile.Finding, bool) {
	for _, c := range d.Containers {
		if c.State == Rejected && image.Among(images, c.Latest) {
			return reconcile.Error(code.ImageRejected, d.Target,
				"container %s has had %s before, and it was rejected, so it goes no further", c.Name, c.Latest).
				WithHint("ship a newer image, or pass --force"), true
		}
	}
	if d.GatesNextWave && workload.Paused(d.workload.Object) {
		return reconcile.Error(code.Paused, d.Target, "it is paused, so its wave could not finish"), true
	}
	return reconcile.Finding{}, false
}

type waveCheck struct {
	stop     *Stop
	findings []reconcile.Finding
}

func (c *waveCheck) stopAs(reason string) {
	c.stop = cmp.Or(c.stop, &Stop{Verdict: verdict.Unknown, Reason: reason})
}

// requireWork keeps a mistyped namespace in staging from letting production go first.
func (c *waveCheck) requireWork(drafts []*draft, wave int) {
	if slices.ContainsFunc(drafts, func(d *draft) bool { return d.Wave == wave && d.Action != NoAction }) {
		return
	}
	c.findings = append(c.findings, reconcile.Error(code.EmptyWave, cluster.Ref{},
		"wave %d has no workload to try anything on", wave).WithHint("check its namespace, or leave the wave out"))
	c.stopAs(fmt.Sprintf("wave %d is empty", wave))
}

// requireTried looks for the images that a wave would be the first to run. That is no mistake if the earlier waves
// have no use for one. It is if they have a workload for it that is scaled to zero, or is left alone.
func (c *waveCheck) requireTried(drafts []*draft, wave int) {
	earlier := slices.DeleteFunc(slices.Clone(drafts), func(d *draft) bool { return d.Wave >= wave })
	own := slices.DeleteFunc(slices.Clone(drafts), func(d *draft) bool { return d.Wave != wave })
	for _, name := range imagesToShip(own) {
		if slices.ContainsFunc(earlier, func(d *draft) bool { return d.runsInPods(name) }) {
			continue
		}
		finding := reconcile.Warning(code.UntriedImage, cluster.Ref{},
			"wave %d gets %s, which no pod of an earlier wave runs", wave, name)
		if i := slices.IndexFunc(earlier, func(d *draft) bool { return d.shouldRun(name) }); i >= 0 {
			finding = finding.As(reconcile.SeverityError).
				WithHint("let %s, or leave its wave out", earlier[i].subject("run it"))
			c.stopAs(fmt.Sprintf("no earlier wave would try the image of wave %d", wave))
		}
		c.findings = append(c.findings, finding)
	}
}

func (d *draft) isToHave(name string) bool {
	return slices.ContainsFunc(d.Containers, func(c Container) bool {
		return c.State != Untracked && image.Same(c.destination(), name)
	})
}

func (d *draft) runsInPods(name string) bool {
	return d.Action != NoAction && d.isToHave(name) &&
		!d.workload.Is(cluster.CronJobs) && !workload.WantsNoPods(d.workload.Object)
}

func (d *draft) shouldRun(name string) bool {
	wanted, _ := image.Parse(name)
	leftAlone := slices.ContainsFunc(d.Containers, func(c Container) bool {
		own, err := image.Parse(c.Current)
		return (c.State == Untracked || c.State == Held) && err == nil && own.SameRepository(wanted)
	})
	return (leftAlone || d.isToHave(name)) && !d.workload.Is(cluster.CronJobs)
}
