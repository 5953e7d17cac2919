package cluster

import (
	"context"
	"io"
	"strconv"
)

// maxLogBytes bounds a log whose lines are very long.
const maxLogBytes = 1 << 20

// LogRequest asks for the end of one container's log.
type LogRequest struct {
	Pod       Ref
	Container string
	// Previous asks for the run before the current one.
	Previous bool
	Lines    int
}

// Log reads the end of a container's log.
func (c *Client) Log(ctx context.Context, request LogRequest) (string, error) {
	text, err := c.rest.Get().AbsPath(pathOf(Pods.Resource.GroupVersion())).
		Namespace(request.Pod.Namespace).Resource(Pods.Resource.Resource).Name(request.Pod.Name).SubResource("log").
		Param("container", request.Container).
		Param("previous", strconv.FormatBool(request.Previous)).
		Param("tailLines", strconv.Itoa(request.Lines)).
		Param("limitBytes", strconv.Itoa(maxLogBytes)).
		SetHeader("Accept", "*/*").DoRaw(ctx)
	return string(text), err
}

// OpenLog returns a container's whole log. With follow, it ends only when the container or ctx does.
func (c *Client) OpenLog(ctx context.Context, pod Ref, container string, follow bool) (io.ReadCloser, error) {
	return c.streamingRest.Get().AbsPath(pathOf(Pods.Resource.GroupVersion())).
		Namespace(pod.Namespace).Resource(Pods.Resource.Resource).Name(pod.Name).SubResource("log").
		Param("container", container).Param("follow", strconv.FormatBool(follow)).
		SetHeader("Accept", "*/*").Stream(ctx)
}
