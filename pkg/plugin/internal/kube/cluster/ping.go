package cluster

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"os"
	"time"
)

// silenceLimit is how long a cluster may say nothing at all, unless --request-timeout gives it another time.
const silenceLimit = 10 * time.Second

// Ping returns an error only if the cluster is silent. Any reply will do, and a refused connection shows by itself.
func (c *Client) Ping(ctx context.Context) error {
	limit := c.Config.Timeout
	if limit == defaultRequestTimeout {
		limit = silenceLimit
	}
	pinging, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	// The time runs from the connection, as a login comes before that.
	traced := httptrace.WithClientTrace(pinging, &httptrace.ClientTrace{GetConn: func(string) {
		time.AfterFunc(limit-limit/10, func() { stop(os.ErrDeadlineExceeded) })
	}})
	_, err := c.rest.Get().AbsPath("/version").MaxRetries(0).DoRaw(traced)
	if err != nil && errors.Is(context.Cause(pinging), os.ErrDeadlineExceeded) {
		return &url.Error{Op: http.MethodGet, URL: c.Config.Host, Err: os.ErrDeadlineExceeded}
	}
	return nil
}
