package watch

import (
	"sync"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// dependencies wakes each target when an object changes that its last plan depended on.
type dependencies struct {
	cache *cluster.Cache
	wake  func(key)

	mu sync.Mutex
	// cancels holds what ends each subscription of each target.
	cancels map[key]map[cluster.QueryKey]func()
}

// set replaces a target's dependencies, and returns those that it did not have before.
func (d *dependencies) set(target key, queries []cluster.Query) (added []cluster.Query) {
	d.mu.Lock()
	defer d.mu.Unlock()
	before, after := d.cancels[target], map[cluster.QueryKey]func(){}
	for _, query := range queries {
		id := query.Key()
		switch {
		case after[id] != nil:
		case before[id] != nil:
			after[id] = before[id]
		default:
			after[id] = d.cache.Subscribe(query, func(_, _ cluster.Object) { d.wake(target) })
			added = append(added, query)
		}
	}
	for id, cancel := range before {
		if after[id] == nil {
			cancel()
		}
	}
	delete(d.cancels, target)
	if len(after) > 0 {
		d.cancels[target] = after
	}
	return added
}
