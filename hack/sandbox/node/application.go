package node

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// requestsPerSecond is the traffic that each running pod is said to get. None is really sent.
const requestsPerSecond = 10

// answerOnce stands in for a pod's program. It answers one request with the pod's name and the port.
func (k *kubelet) answerOnce(connection io.ReadWriteCloser, pod *corev1.Pod, port string) {
	defer func() { _ = connection.Close() }()
	request, err := http.ReadRequest(bufio.NewReader(connection))
	if err != nil {
		return
	}
	status := k.statusOf(pod)
	if request.URL.Path == "/healthz" {
		status = http.StatusOK
	}
	_, _ = fmt.Fprintf(connection, "HTTP/1.0 %d %s\r\nLocation: /healthz\r\n\r\n%s:%s\n",
		status, http.StatusText(status), pod.Name, port)
}

// statusOf returns what a pod answers with, which its first container's image decides.
func (k *kubelet) statusOf(pod *corev1.Pod) int {
	status := int32(0)
	if len(pod.Status.ContainerStatuses) > 0 {
		status = k.behaviourOf(&pod.Status.ContainerStatuses[0]).Answers
	}
	if _, down := pod.Annotations[DependencyDown]; down {
		status = http.StatusServiceUnavailable
	}
	return int(cmp.Or(status, http.StatusOK))
}

// Metrics serves the counters of all running pods, as Prometheus would have them from scraping each.
func (n *Network) Metrics(w http.ResponseWriter, _ *http.Request) {
	k := n.kubelet.Load()
	if k == nil {
		return
	}
	pods, _ := k.pods.List(labels.Everything()) // A lister does not fail.
	for _, pod := range pods {
		if len(pod.Status.ContainerStatuses) == 0 || pod.Status.ContainerStatuses[0].State.Running == nil {
			continue
		}
		container := &pod.Status.ContainerStatuses[0]
		counts := map[int]float64{http.StatusOK: 0, http.StatusInternalServerError: 0}
		if !k.behaviourOf(container).Idle {
			counts[k.statusOf(pod)] = time.Since(container.State.Running.StartedAt.Time).Seconds() * requestsPerSecond
		}
		for code, count := range counts {
			_, _ = fmt.Fprintf(w, "requests_total{namespace=%q,pod=%q,code=\"%d\"} %.0f\n",
				pod.Namespace, pod.Name, code, count)
		}
	}
}
