package cluster

import (
	"context"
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
