package rollout

import (
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// oneBatch is the schedule of a run that is not Staged.
func oneBatch(drafts []*draft, options Options) []Batch {
	if withheld, stopped := reasonToWithhold(drafts, options); stopped {
		for _, d := range drafts {
			if d.Action == Write {
				d.FirstSeen = nil
				d.decline(withheld)
			}
		}
	}
	return []Batch{batchOf(drafts, func(d *draft) bool { return d.Action != NoAction })}
}

// reasonToWithhold says why no workload is written. Under --watch, one workload's refusal must not stop the others.
func reasonToWithhold(drafts []*draft, options Options) (reconcile.Finding, bool) {
	var unless string
	switch {
	case options.Wait != WaitForOwn && slices.ContainsFunc(drafts, (*draft).refusesRun):
		unless = "every check, canary and migration can be run"
	case slices.ContainsFunc(drafts, (*draft).isOvertaken):
		unless = "no later run of its pipeline has shipped"
	case options.AllOrNothing && slices.ContainsFunc(drafts, (*draft).isFrozen):
		unless = "no namespace is frozen"
	case options.AllOrNothing && slices.ContainsFunc(drafts, (*draft).unresolved):
		unless = "every image can go everywhere"
	}
	return reconcile.Note(code.Withheld, cluster.Ref{}, "nothing is written unless %s", unless), unless != ""
}

// refusesRun picks a workload that could not be tried or judged as the user has asked.
func (d *draft) refusesRun() bool {
	return d.hasError(code.InvalidCheck, code.CheckBroken, code.CanaryRefused, code.MigrationRefused)
}

func (d *draft) isOvertaken() bool { return d.hasError(code.OlderSequence) }
func (d *draft) isFrozen() bool    { return d.hasError(code.Frozen) }

func (d *draft) hasError(codes ...code.Code) bool {
	return slices.ContainsFunc(d.Findings, func(f reconcile.Finding) bool {
		return f.Severity == reconcile.SeverityError && slices.Contains(codes, f.Code)
	})
}

// unresolved picks a workload for which the Source or a gate has failed.
func (d *draft) unresolved() bool { return d.Declined == reconcile.Failed && len(d.Containers) > 0 }

// rolloutsOnTrial is the schedule of a run that has been stopped. An earlier call may have been cut short,
// and its rollback is still to be made.
func rolloutsOnTrial(drafts []*draft, policy Policy) []Batch {
	batch := batchOf(drafts, func(d *draft) bool {
		return d.Action == Judge && d.MovesToRollBack(d.Past.OnTrial) != nil
	})
	if policy.OnFailure == KeepFailed || len(batch.Steps) == 0 {
		return nil
	}
	return []Batch{batch}
}

func batchOf(drafts []*draft, keep func(*draft) bool) (batch Batch) {
	for i, d := range drafts {
		if keep(d) {
			batch.Steps = append(batch.Steps, i)
		}
	}
	return batch
}

// imagesToShip returns the images that some workload is to get, each once.
func imagesToShip(drafts []*draft) (images []string) {
	for _, d := range drafts {
		for _, c := range d.Containers {
			if c.Moves() && !image.Among(images, c.Latest) {
				images = append(images, c.Latest)
			}
		}
	}
	return images
}

// schedule returns the batches of a Staged run, and tells each draft its place.
func schedule(drafts []*draft, waves int, images []string, size Share) (batches []Batch) {
	for _, d := range drafts {
		hasImage := slices.ContainsFunc(d.Containers, func(c Container) bool {
			return c.State == Current && image.Among(images, c.destination())
		})
		d.Wave = d.site.Wave
		d.AlreadyUpdated = d.Action == Judge && (hasImage || d.Past.InRun)
		// An undo restores earlier images, which no wave has to try first.
		d.GatesNextWave = d.Wave < waves && d.Reversal == nil && (d.Action == Write || d.AlreadyUpdated)
	}
	for wave := 1; wave <= waves; wave++ {
		batches = append(batches, scheduleWave(drafts, wave, size)...)
	}
	return batches
}

// scheduleWave begins with the workloads that have the image, as they can warn the others. Then come the writes that
// pods will try, and last those that no pod will. The n-th batches of all contexts roll together.
func scheduleWave(drafts []*draft, wave int, size Share) []Batch {
	var ahead, tried, untried, unrelated []int
	// Those that are ahead count too, so that a share is as large when a run goes on as when it began.
	involved := map[string]int{}
	for i, d := range drafts {
		switch {
		case d.Wave != wave || d.Action == NoAction:
			continue
		case d.AlreadyUpdated:
			ahead = append(ahead, i)
		case d.Action == Judge:
			unrelated = append(unrelated, i)
			continue
		case d.TriesImages:
			tried = append(tried, i)
		default:
			untried = append(untried, i)
		}
		involved[d.Context]++
	}
	batches := []Batch{{Wave: wave, Steps: ahead}}
	addWrites := func(indexes []int) {
		first, placed := len(batches), map[string]int{}
		for _, i := range indexes {
			d := drafts[i]
			d.Batch = first + placed[d.Context]/size.of(involved[d.Context])
			placed[d.Context]++
			if d.Batch == len(batches) {
				batches = append(batches, Batch{Wave: wave, Number: d.Batch})
			}
			batches[d.Batch].Steps = append(batches[d.Batch].Steps, i)
		}
	}
	addWrites(tried)
	last := &batches[len(batches)-1]
	last.Steps = append(last.Steps, unrelated...)
	addWrites(untried)
	return slices.DeleteFunc(batches, func(batch Batch) bool { return len(batch.Steps) == 0 })
}
