package forward

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/streaming/pkg/httpstream"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// maxHeaderBytes is what a reply may have beyond its body.
const maxHeaderBytes = 64 << 10

// Reply is a pod's answer, with the start of its body.
type Reply struct {
	Status int
	Body   []byte
}

// Send makes one request to a pod's port, from inside that pod, so that nothing else on the network can answer it.
// It carries no credentials, follows no redirect, and ends with the request's context.
func Send(client *cluster.Client, pod cluster.Ref, port int32, request *http.Request, maxBody int64) (Reply, error) {
	var reply Reply
	ctx, done := request.Context(), make(chan error, 1)
	// A dial cannot be cancelled, so one that hangs is not waited for.
	go func() {
		dialer, err := client.PortForwardDialer(pod)
		var tunnel httpstream.Connection
		if err == nil {
			tunnel, _, err = dialer.Dial(portforward.PortForwardProtocolV1Name)
		}
		if err == nil {
			stop := context.AfterFunc(ctx, func() { _ = tunnel.Close() })
			reply, err = exchange(tunnel, port, request, maxBody)
			stop()
			_ = tunnel.Close()
		}
		done <- err
	}()
	select {
	case err := <-done:
		return reply, err
	case <-ctx.Done():
		return Reply{}, ctx.Err()
	}
}

func exchange(tunnel httpstream.Connection, port int32, request *http.Request, maxBody int64) (Reply, error) {
	open := func(kind string) (httpstream.Stream, error) {
		headers := http.Header{}
		headers.Set(corev1.StreamType, kind)
		headers.Set(corev1.PortHeader, strconv.Itoa(int(port)))
		headers.Set(corev1.PortForwardRequestIDHeader, "0")
		return tunnel.CreateStream(headers)
	}
	complaints, err := open(corev1.StreamTypeError)
	if err != nil {
		return Reply{}, err
	}
	_ = complaints.Close() // It is only read.
	data, err := open(corev1.StreamTypeData)
	if err != nil {
		return Reply{}, err
	}
	request.Close = true
	_ = request.Write(data) // If this fails, so does the read.
	reply, err := http.ReadResponse(bufio.NewReader(io.LimitReader(data, maxHeaderBytes+2*maxBody)), request)
	if err != nil {
		_ = data.Close()
		return Reply{}, nodesComplaint(complaints, err)
	}
	defer func() { _ = reply.Body.Close() }()
	defer func() { _ = tunnel.Close() }() // Closing the body would otherwise read the rest of it.
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxBody))
	return Reply{Status: reply.StatusCode, Body: body}, err
}

// nodesComplaint prefers what the node says of a connection to the error of reading from it.
func nodesComplaint(complaints io.Reader, readErr error) error {
	text, _ := io.ReadAll(io.LimitReader(complaints, maxHeaderBytes))
	switch {
	case strings.Contains(strings.ToLower(string(text)), "connection refused"):
		return errRefused
	case len(text) > 0:
		return errors.New(string(text))
	default:
		return readErr
	}
}
