package watch

import (
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// key names a target in the queue.
type key struct {
	resource cluster.Resource
	ref      cluster.Ref
}

func keyOf(object cluster.Object) key { return key{object.Resource, object.Ref()} }

// targetQuery is one thing to watch in order to keep a phase's targets current.
type targetQuery struct {
	cluster.Query
	phase int
}

func (q targetQuery) selects(object cluster.Object) bool {
	return q.Resource == object.Resource && q.Matches(object)
}

// Resolve works out what to watch: what the verb's phases list, and the named objects, which need not exist yet.
func (l *Loop[D]) Resolve(ctx context.Context, named []cluster.Target) error {
	for _, target := range named {
		l.queries = append(l.queries, targetQuery{Query: target.Query()})
	}
	if err := l.Runner.CheckAddOn(ctx, l.Runner.Client); err != nil {
		return err
	}
	var err error
	if l.excluded, err = l.Runner.Client.ExclusionsOf(ctx, l.Runner.Phases[0].Selection); err != nil {
		return err
	}
	for i, phase := range l.Runner.Phases {
		if !phase.Lists() {
			continue
		}
		queries, err := l.Runner.Client.ListQueries(ctx, phase.Selection)
		if err != nil {
			return err
		}
		for _, query := range queries {
			l.queries = append(l.queries, targetQuery{Query: query, phase: i})
		}
	}
	return nil
}

func (t *term[D]) selects(object cluster.Object) bool {
	return slices.ContainsFunc(t.queries, func(q targetQuery) bool { return q.selects(object) })
}

// selected yields every cached target, and then those of a batch, which may be newer.
func (t *term[D]) selected(ctx context.Context, batch []cluster.Target) iter.Seq[cluster.Target] {
	return func(yield func(cluster.Target) bool) {
		for _, target := range slices.Concat(t.cachedTargets(ctx), batch) {
			if !yield(target) {
				return
			}
		}
	}
}

func (t *term[D]) cachedTargets(ctx context.Context) (targets []cluster.Target) {
	for _, query := range t.queries {
		objects, _ := t.cache.List(ctx, query.Query) // keepTrying sees to a failure.
		targets = append(targets, cluster.TargetsOf(objects)...)
	}
	return targets
}

// lookUp returns the cached targets that keys name, less those that the verb narrows away.
func (t *term[D]) lookUp(ctx context.Context, keys []key) (targets []cluster.Target) {
	found := make([][]cluster.Target, len(t.Runner.Phases))
	for _, k := range keys {
		for _, query := range t.queries {
			if query.Resource != k.resource || query.Name != "" && query.Name != k.ref.Name {
				continue
			}
			object, exists := t.cache.Find(ctx, query.Query, k.ref.Namespace, k.ref.Name)
			if exists && !t.excluded.Has(object) {
				found[query.phase] = append(found[query.phase], cluster.Target{Object: object})
				break
			}
		}
	}
	for i, phase := range t.Runner.Phases {
		if phase.Narrow != nil {
			found[i] = phase.Narrow(ctx, t.cache.NewReader(nil), found[i], targets)
		}
		targets = append(targets, found[i]...)
	}
	return targets
}

// targetChanged queues a target that was created, changed or deleted.
func (t *term[D]) targetChanged(before, after cluster.Object) {
	if t.Runner.IgnoresStatus && onlyStatusDiffers(before, after) {
		return
	}
	if !after.Exists() {
		after = before
	}
	t.queue.Add(keyOf(after))
}

func onlyStatusDiffers(before, after cluster.Object) bool {
	return before.Exists() && after.Exists() &&
		before.GetUID() == after.GetUID() &&
		before.GetGeneration() == after.GetGeneration() &&
		maps.Equal(before.GetLabels(), after.GetLabels()) &&
		maps.Equal(before.GetAnnotations(), after.GetAnnotations())
}
