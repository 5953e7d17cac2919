package node

import (
	"fmt"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"
)

// servePortForward stands in for the pod too: each declared port answers HTTP with the pod's name and the port.
func (k *kubelet) servePortForward(w http.ResponseWriter, request *http.Request) {
	pods := k.client.CoreV1().Pods(request.PathValue("namespace"))
	pod, err := pods.Get(request.Context(), request.PathValue("pod"), metav1.GetOptions{})
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	if _, err := httpstream.Handshake(request, w, []string{"portforward.k8s.io"}); err != nil {
		return
	}
	connection := spdy.NewResponseUpgrader().UpgradeResponse(w, request,
		func(stream httpstream.Stream, replySent <-chan struct{}) error {
			go func() {
				<-replySent
				k.answerStream(stream, pod)
			}()
			return nil
		})
	if connection != nil {
		<-connection.CloseChan()
	}
}

func (k *kubelet) answerStream(stream httpstream.Stream, pod *corev1.Pod) {
	defer func() { _ = stream.Close() }()
	port := stream.Headers().Get(corev1.PortHeader)
	switch isData := stream.Headers().Get(corev1.StreamType) == corev1.StreamTypeData; {
	case !isData && !listens(pod, port):
		_, _ = fmt.Fprintf(stream, "dial tcp4 127.0.0.1:%s: connect: connection refused", port)
	case isData && listens(pod, port):
		k.answerOnce(stream, pod, port)
	}
}
