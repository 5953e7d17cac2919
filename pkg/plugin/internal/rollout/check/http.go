package check

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/evidence"
)

// replyLines is the most of a reply that is evidence. The rest of an error page says little.
const replyLines = 5

// get asks a pod through the API server, so that nothing but that need be reachable.
func (r *Runner) get(ctx context.Context, c Check, pod corev1.Pod) Result {
	result := c.result()
	result.Pod = pod.Name
	status, body, err := r.fetch(ctx, c.HTTP, pod)
	if err != nil {
		return result.because(Unknown, "pod %s could not be asked: %s", pod.Name, withoutURL(err))
	}
	answer := fmt.Sprintf("pod %s answers GET %s with %d", pod.Name, c.HTTP.Path, status)
	switch {
	case !c.HTTP.accepts(status):
	case !bytes.Contains(body, []byte(c.HTTP.Body)):
		answer += fmt.Sprintf(", but without %q", c.HTTP.Body)
	default:
		return result.because(Passed, "%s", answer)
	}
	result.output = evidence.FirstLines(string(body), min(r.LogLines, replyLines))
	return result.because(Failed, "%s", answer)
}

func (h HTTP) accepts(status int) bool {
	if len(h.Statuses) == 0 {
		return status >= http.StatusOK && status < http.StatusMultipleChoices
	}
	return slices.Contains(h.Statuses, status)
}

// fetch returns an error for any answer that is not the pod's own.
func (r *Runner) fetch(ctx context.Context, h HTTP, pod corev1.Pod) (status int, body []byte, _ error) {
	port, err := portNumber(pod.Spec, h.Port)
	if err != nil {
		return 0, nil, err
	}
	address := r.client.ProxyURL(cluster.Pods, pod.Namespace, pod.Name, strconv.Itoa(int(port))).String() + h.Path
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, nil, err
	}
	reply, err := withoutRedirects(r.client.ProxyTransport()).Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = reply.Body.Close() }()
	if body, err = io.ReadAll(io.LimitReader(reply.Body, maxReplyBytes)); err != nil {
		return 0, nil, err
	}
	return reply.StatusCode, body, cluster.NotProxied(reply, body)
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
