package rollout

import (
	"context"
	"errors"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/migration"
)

// planMigrations gives each step that ships an image the migration of its namespace.
func (s *site) planMigrations(ctx context.Context, drafts []*draft) {
	byNamespace := map[string][]*draft{}
	for _, d := range drafts {
		if s.options.Migrate != "" && d.shipsImages() {
			byNamespace[d.Target.Namespace] = append(byNamespace[d.Target.Namespace], d)
		}
	}
	for namespace, shipping := range byNamespace {
		source := cluster.CronJobs.Ref(namespace, s.options.Migrate)
		planned, err := s.planMigration(ctx, source, shipping)
		for _, d := range shipping {
			switch {
			case err != nil:
				d.decline(reconcile.Error(code.MigrationRefused, source, "it cannot migrate: %s", cluster.Explain(err)))
			case planned != nil:
				d.Migration = planned
				d.Add(planned.note())
			}
		}
	}
}

// planMigration returns nil if none of the CronJob's images is among those that are shipped this time.
func (s *site) planMigration(ctx context.Context, source cluster.Ref, shipping []*draft) (*PlannedMigration, error) {
	object, err := s.reads.GetAlone(ctx, cluster.CronJobs.Resource, source.Namespace, source.Name)
	if err != nil {
		return nil, err
	}
	cronJob, err := workload.Read(object, object)
	if err != nil {
		return nil, err
	}
	// The CronJob may get the image as well, which alone changes nothing that runs.
	others := slices.DeleteFunc(slices.Clone(shipping), func(d *draft) bool { return d.Target == source })
	m, err := migration.For(cronJob, imagesToShip(others))
	switch {
	case err != nil:
		return nil, err
	case len(m.Images) > 0:
		return &PlannedMigration{Migration: m, State: m.StateIn(object)}, nil
	case len(others) > 0 && !s.sharesRepositoryWith(ctx, cronJob):
		return nil, errors.New("none of its containers is from a repository that the selected workloads use")
	default:
		return nil, nil
	}
}

func (s *site) sharesRepositoryWith(ctx context.Context, cronJob workload.Workload) bool {
	var repositories image.Given
	for _, container := range cronJob.Containers {
		ref, _ := image.Parse(container.Image)
		repositories = append(repositories, ref)
	}
	for target := range s.Selected {
		if target.GetNamespace() != cronJob.GetNamespace() || target.Ref() == cronJob.Ref() {
			continue
		}
		w, _ := ReadWorkload(ctx, s.reads, target.Object)
		for _, container := range w.Containers {
			ref, _ := image.Parse(container.Image)
			if _, shared := repositories.From(ref); shared {
				return true
			}
		}
	}
	return false
}

func (m PlannedMigration) note() reconcile.Finding {
	if m.State == migration.DoneBefore {
		return reconcile.Note(
			code.Migration,
			m.CronJob,
			"the migration has run for this image before, and is not repeated",
		)
	}
	return reconcile.Note(code.Migration, m.CronJob, "the migration comes first, as %s", m.Job())
}

// withPreludes puts a wave's migrations, and then its canaries, before the first batch of that wave that writes.
// Canaries keep to the batches of their Deployments, so that --batch bounds them too.
func (p Plan) withPreludes() (batches []Batch) {
	prepared := map[int]bool{}
	for _, batch := range p.Batches {
		if p.Writes(batch) > 0 && !prepared[batch.Wave] {
			prepared[batch.Wave] = true
			batches = append(batches, p.preludesOf(batch.Wave)...)
		}
		batches = append(batches, batch)
	}
	return batches
}

func (p Plan) preludesOf(wave int) []Batch {
	preludes := []Batch{{Kind: Migrations, Wave: wave}}
	for _, batch := range p.Batches {
		canaries := Batch{Kind: Canaries, Wave: wave, Number: batch.Number}
		for _, index := range batch.Steps {
			step := p.Steps[index]
			if batch.Wave != wave || step.Action != Write {
				continue
			}
			if step.Migration != nil && step.Migration.State != migration.DoneBefore {
				preludes[0].Steps = append(preludes[0].Steps, index)
			}
			if step.CanaryPods > 0 {
				canaries.Steps = append(canaries.Steps, index)
			}
		}
		preludes = append(preludes, canaries)
	}
	return slices.DeleteFunc(preludes, func(batch Batch) bool { return len(batch.Steps) == 0 })
}
