package forward

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// supervisor follows one target from pod to pod.
type supervisor struct {
	*Forwarder
	target Target
	cache  *cluster.Cache
	links  []*link
	// changed has it look again at once.
	changed chan struct{}
	said    string
}

func (s *supervisor) wake() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

func (s *supervisor) podQuery() cluster.Query {
	if s.target.Is(cluster.Pods) {
		return s.target.Query()
	}
	return workload.PodQuery(s.target.Object, workload.PodSelector(s.target.Object))
}

func (s *supervisor) run(ctx context.Context) error {
	for _, query := range []cluster.Query{s.target.Query(), s.podQuery()} {
		defer s.cache.Subscribe(query, func(_, _ cluster.Object) { s.wake() })()
	}
	for _, l := range s.links {
		defer l.close()
	}
	for started := time.Now(); ; {
		if ended, err := s.look(ctx); ended || err != nil {
			return err
		}
		served := slices.ContainsFunc(s.links, func(l *link) bool { return l.announced != "" })
		if s.Timeout > 0 && !served && time.Since(started) > s.Timeout {
			return fmt.Errorf("timed out after %s: %s", s.Timeout, cmp.Or(s.said, "its pod has not answered"))
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-s.changed:
		case <-time.After(lookInterval):
		}
	}
}

// look brings every link in line with the pods. A read that may work later leaves them as they are.
func (s *supervisor) look(ctx context.Context) (ended bool, _ error) {
	live, err := s.cache.List(ctx, s.target.Query())
	selected, podsErr := s.cache.List(ctx, s.podQuery())
	switch err = cmp.Or(err, podsErr); {
	case apierrors.IsForbidden(err) || ctx.Err() != nil:
		return false, cmp.Or(ctx.Err(), err)
	case err != nil:
		s.say("cannot see its pods: " + cluster.Explain(err))
		return false, nil
	case len(live) == 0 || live[0].GetUID() != s.target.GetUID():
		s.say("it was deleted")
		return true, nil
	}
	switch end := s.target.Ended(live[0]); end.State {
	case workload.Failed:
		return true, errors.New(end.Message)
	case workload.Done:
		s.say(end.Message)
		return true, nil
	}
	pods, _ := workload.OwnPods(s.target.Object, selected) // The server's own pods decode.
	pods = workload.NotTerminating(pods)
	for _, l := range s.links {
		if err := s.tend(ctx, l, pods); err != nil {
			return false, err
		}
	}
	if slices.ContainsFunc(pods, isRunning) {
		s.said = ""
	} else {
		s.say("waiting for a running pod" + workload.WhyNotReady(live[0], workload.Problems(pods, nil)))
	}
	return false, nil
}

func (s *supervisor) say(message string) {
	if message != s.said {
		s.said = message
		s.Reporter.Notice(s.target.Ref(), message)
	}
}

func isRunning(pod corev1.Pod) bool { return pod.Status.Phase == corev1.PodRunning }

// choose keeps a link with its pod, and otherwise takes the lowest index. It returns nil if no pod will do.
func (l *link) choose(pods []corev1.Pod) *corev1.Pod {
	indexOf := func(pod corev1.Pod) int {
		index, _ := strconv.Atoi(pod.Annotations[batchv1.JobCompletionIndexAnnotation]) // Without one it is 0.
		return index
	}
	var best *corev1.Pod
	for _, pod := range pods {
		switch {
		case !isRunning(pod) || l.Index != nil && *l.Index != indexOf(pod):
		case pod.UID == l.pod:
			return &pod
		case best == nil || indexOf(pod) < indexOf(*best):
			best = &pod
		}
	}
	return best
}
