package undo

import (
	"context"
	"fmt"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// Latest finds the last run among workloads, which may be in several clusters. The zero value has seen none.
type Latest struct {
	mu     sync.Mutex
	entry  record.Entry
	unsure error
}

func (l *Latest) note(ref cluster.Ref, memory record.Memory) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if entries := memory.Entries(); len(entries) > 0 && entries[0].SortTime.After(l.entry.SortTime) {
		l.entry = entries[0]
	}
	if doubt, _ := memory.Doubt(); memory.Incomplete() {
		l.unsure = fmt.Errorf("%s: %s", ref, doubt.Message)
	}
}

// noteUnread lets a role that covers only some kinds find the last run among those.
func (l *Latest) noteUnread(targets []cluster.Target) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, target := range targets {
		if target.Err != nil && !apierrors.IsForbidden(target.Err) && !apierrors.IsNotFound(target.Err) {
			l.unsure = fmt.Errorf("%s: %s", target.Ref(), cluster.Explain(target.Err))
		}
	}
}

// Run returns the ID of the run to take back, which is empty if there is none.
func (l *Latest) Run() (string, error) {
	if l.unsure != nil {
		return "", fmt.Errorf("cannot tell which run was the last, so give --run: %w", l.unsure)
	}
	if len(l.entry.Moves) == 0 {
		return "", nil
	}
	return runToUndo(l.entry), nil
}

// Visit notes the workloads that were found in one cluster.
func (l *Latest) Visit(ctx context.Context, reads cluster.Reader, found []cluster.Target) {
	l.noteUnread(found)
	rollout.Keep(ctx, reads, found, func(w workload.Workload) bool {
		l.note(w.Ref(), record.Read(ctx, reads, w))
		return false
	})
}
