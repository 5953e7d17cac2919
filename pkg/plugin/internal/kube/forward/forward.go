// Package forward keeps loopback ports connected to the pods of a Job, for as long as that runs. It never prints.
package forward

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"k8s.io/utils/ptr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// Target is a Job or a Pod, with what to forward to it.
type Target struct {
	cluster.Object
	Tunnels []Tunnel
	// Ended is pending for as long as the object runs.
	Ended func(cluster.Object) workload.Progress
}

// Tunnel is one port of one pod at a time.
type Tunnel struct {
	Port int32
	Name string
	// Index, if set, is the completion index of that pod.
	Index *int
}

// Reporter hears what happens, from many goroutines.
type Reporter interface {
	// Forwarding says that a local address now leads to a pod.
	Forwarding(local string, pod cluster.Ref, tunnel Tunnel)
	// Notice tells of anything else about a target.
	Notice(target cluster.Ref, message string)
}

// Forwarder forwards for any number of targets.
type Forwarder struct {
	Client   *cluster.Client
	Reporter Reporter
	// Timeout, if set, bounds the wait for a target's first pod.
	Timeout time.Duration

	ports localPorts
}

const (
	// lookInterval paces retries, and the polling of a role that may not watch.
	lookInterval  = time.Second
	firstListWait = 10 * time.Second
)

// Run returns once every target has ended, with an error for each that has not ended well.
func (f *Forwarder) Run(ctx context.Context, targets []Target) error {
	cache := f.Client.NewCache(ctx, cluster.CacheOptions{FirstListWait: firstListWait, MaxRelistPause: lookInterval})
	errs := make([]error, len(targets))
	var running sync.WaitGroup
	for i, target := range targets {
		s := &supervisor{Forwarder: f, target: target, cache: cache, changed: make(chan struct{}, 1)}
		for _, tunnel := range target.Tunnels {
			preferred := int(tunnel.Port) + ptr.Deref(tunnel.Index, 0)
			s.links = append(s.links, &link{Tunnel: tunnel, local: f.ports.claim(preferred)})
		}
		running.Go(func() {
			if err := s.run(ctx); err != nil {
				errs[i] = fmt.Errorf("%s: %w", target.Ref(), err)
			}
		})
	}
	running.Wait()
	return errors.Join(errs...)
}
