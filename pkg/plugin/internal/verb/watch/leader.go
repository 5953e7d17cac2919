package watch

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"sync"
	"time"

	coordination "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// The gap between renewDeadline and leaseDuration is longer than the engine's grace
// after an interrupt, so a deposed leader has stopped writing before the next starts.
const (
	leaseDuration = 20 * time.Second
	renewDeadline = 10 * time.Second
	retryPeriod   = 2 * time.Second
)

// Election runs work only while this process holds a Lease.
type Election struct {
	Config          *rest.Config
	Namespace, Name string
	// Notice is told when the lead is won and lost.
	Notice func(format string, args ...any)
}

// Lead stands for election again whenever the Lease is lost, until ctx ends or work fails.
func (e Election) Lead(ctx context.Context, work func(context.Context) error) error {
	config := rest.CopyConfig(e.Config)
	config.Timeout = renewDeadline / 2
	client, err := coordinationv1.NewForConfig(config)
	if err != nil {
		return err
	}
	if err := e.rehearse(ctx, client.Leases(e.Namespace)); err != nil && ctx.Err() == nil {
		return fmt.Errorf("cannot take lease %s/%s: %s", e.Namespace, e.Name, cluster.Explain(err))
	}
	host, _ := os.Hostname()
	lock := &resourcelock.LeaseLock{
		LeaseMeta: metav1.ObjectMeta{Namespace: e.Namespace, Name: e.Name}, Client: client,
		LockConfig: resourcelock.ResourceLockConfig{Identity: host + "_" + rand.Text()},
	}
	for ctx.Err() == nil {
		e.Notice("Waiting for lease %s/%s.", e.Namespace, e.Name)
		if err := e.term(ctx, lock, work); err != nil {
			return err
		}
	}
	return nil
}

// rehearse has the server check what the elector will ask, as that retries a refusal for ever and in silence.
func (e Election) rehearse(ctx context.Context, leases coordinationv1.LeaseInterface) error {
	dryRun := []string{metav1.DryRunAll}
	lease := &coordination.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: e.Namespace, Name: e.Name}}
	live, err := leases.Get(ctx, e.Name, metav1.GetOptions{})
	if err == nil {
		_, err = leases.Update(ctx, live, metav1.UpdateOptions{DryRun: dryRun})
	} else if apierrors.IsNotFound(err) {
		_, err = leases.Create(ctx, lease, metav1.CreateOptions{DryRun: dryRun})
	}
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		return nil // Another replica is at work.
	}
	return err
}

func (e Election) term(ctx context.Context, lock resourcelock.Interface, work func(context.Context) error) error {
	elected := make(chan context.Context, 1)
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: lock, LeaseDuration: leaseDuration, RenewDeadline: renewDeadline, RetryPeriod: retryPeriod,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(leading context.Context) { elected <- leading },
			OnStoppedLeading: func() {},
		},
	})
	if err != nil {
		return err
	}
	// The Lease is renewed past the end of ctx, and given up only once the last write has finished.
	campaign, resign := context.WithCancel(context.WithoutCancel(ctx))
	var campaigning sync.WaitGroup
	campaigning.Go(func() { elector.Run(campaign) })
	select {
	case <-ctx.Done():
	case leading := <-elected:
		e.Notice("Leading.")
		working, stop := context.WithCancel(leading)
		unhook := context.AfterFunc(ctx, stop)
		err = work(working)
		unhook()
		stop()
	}
	resign()
	campaigning.Wait()
	release(context.WithoutCancel(ctx), lock)
	return err
}

// release lets a standby take over at once. If that fails, the Lease runs out by itself.
func release(ctx context.Context, lock resourcelock.Interface) {
	if record, _, err := lock.Get(ctx); err == nil && record.HolderIdentity == lock.Identity() {
		record.HolderIdentity = ""
		record.LeaseDurationSeconds = 1
		_ = lock.Update(ctx, *record)
	}
}
