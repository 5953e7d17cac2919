package check

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/forward"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/evidence"
)

// replyLines is the most of a reply that is evidence. The rest of an error page says little.
const replyLines = 5

// get asks one pod. Nothing but the API server need be reachable for that.
func (r *Runner) get(ctx context.Context, c Check, pod corev1.Pod) Result {
	result := c.result()
	result.Pod = pod.Name
	reply, err := r.fetch(ctx, c.HTTP, pod)
	if err != nil {
		return result.because(Unknown, "pod %s could not be asked: %s", pod.Name, withoutURL(err))
	}
	answer := fmt.Sprintf("pod %s answers GET %s with %d", pod.Name, c.HTTP.Path, reply.Status)
	switch {
	case !c.HTTP.accepts(reply.Status):
	case !bytes.Contains(reply.Body, []byte(c.HTTP.Body)):
		answer += fmt.Sprintf(", but without %q", c.HTTP.Body)
	default:
		return result.because(Passed, "%s", answer)
	}
	result.output = evidence.FirstLines(string(reply.Body), min(r.LogLines, replyLines))
	return result.because(Failed, "%s", answer)
}

func (h HTTP) accepts(status int) bool {
	if len(h.Statuses) == 0 {
		return status >= http.StatusOK && status < http.StatusMultipleChoices
	}
	return slices.Contains(h.Statuses, status)
}

// fetch returns an error for any answer that is not the pod's own. A forwarded port is the surer way: in many clusters
// the API server cannot reach a pod, or something else answers in its place.
// Its proxy is for a role that has only that.
func (r *Runner) fetch(ctx context.Context, h HTTP, pod corev1.Pod) (forward.Reply, error) {
	port, err := portNumber(pod.Spec, h.Port)
	if err != nil {
		return forward.Reply{}, err
	}
	if !r.mayNotForward.Load() {
		host := net.JoinHostPort(pod.Status.PodIP, strconv.Itoa(int(port)))
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+host+h.Path, nil)
		if err != nil {
			return forward.Reply{}, err
		}
		reply, err := forward.Send(r.client, cluster.Pods.Ref(pod.Namespace, pod.Name), port, request, maxReplyBytes)
		if !apierrors.IsForbidden(err) {
			return reply, err
		}
	}
	reply, err := r.fetchByProxy(ctx, pod, port, h.Path)
	r.mayNotForward.Store(err == nil) // Rights can differ by namespace, so after a failure both ways are tried.
	return reply, err
}

func (r *Runner) fetchByProxy(ctx context.Context, pod corev1.Pod, port int32, path string) (forward.Reply, error) {
	address := r.client.ProxyURL(cluster.Pods, pod.Namespace, pod.Name, strconv.Itoa(int(port))).String() + path
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return forward.Reply{}, err
	}
	reply, err := withoutRedirects(r.client.ProxyTransport()).Do(request)
	if err != nil {
		return forward.Reply{}, err
	}
	defer func() { _ = reply.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxReplyBytes))
	if err != nil {
		return forward.Reply{}, err
	}
	return forward.Reply{Status: reply.StatusCode, Body: body}, cluster.NotProxied(reply, body)
}

// portNumber resolves a name itself, as the API server takes only a number.
func portNumber(spec corev1.PodSpec, port intstr.IntOrString) (int32, error) {
	if port.Type == intstr.Int {
		return port.IntVal, nil
	}
	for _, container := range slices.Concat(spec.Containers, spec.InitContainers) {
		for _, declared := range container.Ports {
			if declared.Name == port.StrVal {
				return declared.ContainerPort, nil
			}
		}
	}
	return 0, fmt.Errorf("no container has a port named %s", port.StrVal)
}

// withoutURL leaves out the address, which is long, and can hold a password.
func withoutURL(err error) error {
	if failure, hasURL := errors.AsType[*url.Error](err); hasURL {
		err = failure.Err
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no answer within %s", requestTimeout)
	}
	return err
}
