// Package loop is the work loop of the sandbox's simulated controllers.
package loop

import (
	"context"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

const (
	workers    = 4
	errorPause = 50 * time.Millisecond
)

// Loop calls a step for each object that an informer's events have queued.
type Loop struct {
	pause     time.Duration
	queue     workqueue.TypedDelayingInterface[cache.ObjectName]
	informers []cache.SharedIndexInformer
}

// New returns a Loop that waits for pause before a step that asked to be repeated.
func New(pause time.Duration) *Loop {
	return &Loop{pause: pause, queue: workqueue.NewTypedDelayingQueue[cache.ObjectName]()}
}

// On queues the names that affected returns for each added or changed object. before is nil for an added one.
func (l *Loop) On(informer cache.SharedIndexInformer, affected func(before, after metav1.Object) []cache.ObjectName) {
	changed := func(before, after any) {
		old, _ := before.(metav1.Object)
		for _, name := range affected(old, after.(metav1.Object)) {
			l.queue.Add(name)
		}
	}
	// This fails only for an informer that has been stopped.
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(added any) { changed(nil, added) },
		UpdateFunc: changed,
	})
	l.informers = append(l.informers, informer)
}

// After queues a name once delay has passed.
func (l *Loop) After(name cache.ObjectName, delay time.Duration) { l.queue.AddAfter(name, delay) }

// Run works until ctx ends.
func (l *Loop) Run(ctx context.Context, step func(cache.ObjectName) (again bool, err error)) {
	var running sync.WaitGroup
	for _, informer := range l.informers {
		running.Go(func() { informer.RunWithContext(ctx) })
	}
	for range workers {
		running.Go(func() {
			for {
				name, closed := l.queue.Get()
				if closed {
					return
				}
				if again, err := step(name); err != nil {
					l.queue.AddAfter(name, errorPause)
				} else if again {
					l.queue.AddAfter(name, l.pause)
				}
				l.queue.Done(name)
			}
		})
	}
	<-ctx.Done()
	l.queue.ShutDown()
	running.Wait()
}
