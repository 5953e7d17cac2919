package check

import (
	"context"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

const (
	// requestTimeout bounds one GET or one query.
	requestTimeout = 10 * time.Second
	// maxReplyBytes bounds what is read of any reply.
	maxReplyBytes = 1 << 20
	// parallelRequests bounds the GETs and queries that one cluster's checks have in flight.
	parallelRequests = 32
	// maxWindow keeps a query about pods that are months old from reading all their samples.
	maxWindow = time.Hour
)

// Subject is what one measurement is about.
type Subject struct {
	Workload cluster.Ref
	// Pods are ready. An HTTP check is given one at a time.
	Pods []corev1.Pod
	// Window is how far back a query may look.
	Window time.Duration
}

// SubjectOf takes the ready pods. Its window is the age of the youngest, as a StatefulSet's pods reuse their names.
func SubjectOf(ref cluster.Ref, pods []corev1.Pod, now time.Time) Subject {
	subject := Subject{Workload: ref, Window: maxWindow}
	for _, pod := range workload.NotTerminating(pods) {
		if workload.PodReady(pod) {
			subject.Pods = append(subject.Pods, pod)
			subject.Window = min(subject.Window, max(workload.Age(pod, now), time.Second))
		}
	}
	return subject
}

// parts returns what a check measures one by one.
func (s Subject) parts(c Check) (parts []Subject) {
	if c.Kind != KindHTTP {
		return []Subject{s}
	}
	for pod := range slices.Chunk(s.Pods, 1) {
		parts = append(parts, Subject{Workload: s.Workload, Pods: pod, Window: s.Window})
	}
	return parts
}

// Measurer takes one measurement.
type Measurer interface {
	Measure(ctx context.Context, c Check, subject Subject) Result
}

// Runner measures in one cluster.
type Runner struct {
	Settings
	client *cluster.Client
	// context is the kubeconfig's, if the user has named it.
	context  string
	requests chan struct{}
	// mayNotForward says that the last HTTP check was refused a forwarded port, and went through the proxy.
	mayNotForward atomic.Bool
}

// NewRunner returns the Runner of one cluster. It sends no request.
func NewRunner(settings Settings, client *cluster.Client, context string) *Runner {
	requests := make(chan struct{}, parallelRequests)
	return &Runner{Settings: settings, client: client, context: context, requests: requests}
}

// Measure returns once a Job or a command has ended, or ctx has.
func (r *Runner) Measure(ctx context.Context, c Check, subject Subject) Result {
	switch c.Kind {
	case KindJob:
		return r.runJob(ctx, c, subject)
	case KindCommand:
		return r.runCommand(ctx, c, subject)
	}
	r.requests <- struct{}{}
	defer func() { <-r.requests }()
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if c.Kind == KindHTTP {
		return r.get(ctx, c, subject.Pods[0])
	}
	return r.query(ctx, c, subject)
}

// withoutRedirects keeps a reply from choosing where the next request, and its credentials, go.
func withoutRedirects(transport http.RoundTripper) *http.Client {
	stop := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Transport: transport, CheckRedirect: stop}
}
