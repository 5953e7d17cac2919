package cluster

import (
	"net/http"
	"sync/atomic"
	"time"
)

// clockNoise covers the whole seconds of a Date header, and the time that a reply takes to arrive.
const clockNoise = 2 * time.Second

// serverClock learns from the Date of each reply how far the API server's clock is behind ours.
type serverClock struct {
	next   http.RoundTripper
	behind *atomic.Int64
}

func (c serverClock) RoundTrip(request *http.Request) (*http.Response, error) {
	reply, err := c.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if date, err := http.ParseTime(reply.Header.Get("Date")); err == nil {
		c.behind.Store(int64(time.Since(date)))
	}
	return reply, nil
}

// WrappedRoundTripper lets client-go reach the connection, to close it.
func (c serverClock) WrappedRoundTripper() http.RoundTripper { return c.next }

// ServerBehind returns how far the API server's clock was behind ours when the object was read, if that is noticeable.
func (o Object) ServerBehind() time.Duration {
	if o.serverBehind < clockNoise {
		return 0
	}
	return o.serverBehind
}
