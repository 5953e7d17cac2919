package forward

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/portforward"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// maxFirstFailures is how often a tunnel that has never worked is tried.
const maxFirstFailures = 5

// link is a Tunnel with its state. Each has a connection of its own, as one that a pod refuses closes it whole.
type link struct {
	Tunnel
	local int
	pod   types.UID
	// connection is nil while there is none.
	connection *connection
	// announced and complained are what the user has last been told of it.
	announced, complained string
	failures              int
	notBefore             time.Time
}

func (l *link) close() {
	if l.connection != nil {
		l.connection.close()
		l.connection = nil
	}
}

// tend takes one step with a link. An error means that it will never work.
func (s *supervisor) tend(ctx context.Context, l *link, pods []corev1.Pod) error {
	pod := l.choose(pods)
	if pod == nil || pod.UID != l.pod {
		l.close()
	}
	if pod == nil {
		return nil
	}
	ref := cluster.Pods.Ref(pod.Namespace, pod.Name)
	if l.connection != nil {
		if err := s.report(l, ref); err != nil {
			return err
		}
	}
	if l.connection == nil && !time.Now().Before(l.notBefore) {
		if tryPort(l.local) == 0 {
			l.local = s.ports.claim(0) // Another program has taken it meanwhile.
		}
		l.pod, l.connection = pod.UID, connect(ctx, s.Client, ref, l.local, l.Port, s.wake)
	}
	return nil
}

// report tells what is new about a link's connection, and lets go of one that has ended.
func (s *supervisor) report(l *link, pod cluster.Ref) error {
	listened, ended, err := l.connection.state()
	if now := fmt.Sprint(l.pod, l.local); listened && l.announced != now {
		l.announced, l.complained = now, ""
		s.Reporter.Forwarding(localAddress(l.local), pod, l.Tunnel)
	}
	if !ended {
		return nil
	}
	l.close()
	if !listened {
		l.failures, l.notBefore = l.failures+1, time.Now().Add(lookInterval)
	}
	message := fmt.Sprintf("port %d of %s: %s", l.Port, pod, cluster.Explain(err))
	switch {
	case apierrors.IsForbidden(err) || l.announced == "" && l.failures >= maxFirstFailures:
		return errors.New(message)
	case message != l.complained && !errors.Is(err, portforward.ErrLostConnectionToPod):
		l.complained = message
		s.Reporter.Notice(s.target.Ref(), message)
	}
	return nil
}
