package node

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func (k *kubelet) serveLog(w http.ResponseWriter, request *http.Request) {
	pods := k.client.CoreV1().Pods(request.PathValue("namespace"))
	pod, err := pods.Get(request.Context(), request.PathValue("pod"), metav1.GetOptions{})
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	text, err := k.readLog(pod, request.PathValue("container"), request.URL.Query())
	if err != nil {
		w.WriteHeader(http.StatusBadRequest)
		text = err.Error()
	}
	_, _ = io.WriteString(w, text)
}

func (k *kubelet) readLog(pod *corev1.Pod, name string, query url.Values) (string, error) {
	statuses := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	i := slices.IndexFunc(statuses, func(status corev1.ContainerStatus) bool { return status.Name == name })
	if i < 0 {
		return "", fmt.Errorf("container %q in pod %q is not available", name, pod.Name)
	}
	status := &statuses[i]
	last := status.LastTerminationState.Terminated
	previous := query.Get("previous") == "true"
	switch {
	case previous && last == nil:
		return "", fmt.Errorf("previous terminated container %q in pod %q not found", name, pod.Name)
	case previous && status.State.Terminated != nil:
		// A kubelet keeps one dead container. It has sent its 200 by the time it finds the one before that gone.
		return "unable to retrieve container logs for " + last.ContainerID, nil
	case status.State.Waiting != nil && last == nil:
		reason := status.State.Waiting.Reason
		if reason == "ErrImagePull" || reason == "ImagePullBackOff" {
			reason = "trying and failing to pull image"
		}
		return "", fmt.Errorf("container %q in pod %q is waiting to start: %s", name, pod.Name, reason)
	case last != nil && last.Reason == "StartError" && (previous || status.State.Waiting != nil):
		return "", nil
	default:
		return limitLog(k.behaviourOf(status).Log, query), nil
	}
}

// limitLog applies tailLines and then limitBytes. The API server has checked that they are not negative.
func limitLog(text string, query url.Values) string {
	if tail, err := strconv.Atoi(query.Get("tailLines")); err == nil {
		lines := slices.Collect(strings.Lines(text))
		text = strings.Join(lines[max(len(lines)-tail, 0):], "")
	}
	if limit, err := strconv.Atoi(query.Get("limitBytes")); err == nil {
		text = text[:min(limit, len(text))]
	}
	return text
}
