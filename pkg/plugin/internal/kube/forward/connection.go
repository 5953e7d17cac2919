package forward

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/go-logr/logr/funcr"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/klog/v2"
	"k8s.io/streaming/pkg/httpstream"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

var errRefused = errors.New("nothing listens there, so a connection was refused")

// connection is one run of client-go's forwarder.
type connection struct {
	cancel      context.CancelFunc
	ready, done chan struct{}
	// err may be read once done is closed.
	err error
}

// connect calls onChange when the local port listens, and when the connection has ended.
func connect(
	ctx context.Context, client *cluster.Client, pod cluster.Ref, local int, remote int32, onChange func(),
) *connection {
	c := &connection{ready: make(chan struct{}), done: make(chan struct{})}
	ctx, c.cancel = context.WithCancel(ctx)
	go func() {
		c.err = c.forward(ctx, client, pod, fmt.Sprint(local, ":", remote))
		close(c.done)
		onChange()
	}()
	go func() {
		select {
		case <-c.ready:
			onChange()
		case <-c.done:
		}
	}()
	return c
}

func (c *connection) forward(ctx context.Context, client *cluster.Client, pod cluster.Ref, ports string) error {
	inner, err := client.PortForwardDialer(pod)
	if err != nil {
		return err
	}
	// The forwarder only logs what the node says of a connection.
	var refused atomic.Bool
	ctx = klog.NewContext(ctx, funcr.New(func(_, line string) {
		if strings.Contains(strings.ToLower(line), "connection refused") {
			refused.Store(true)
		}
	}, funcr.Options{}))
	dialer := &errorKeepingDialer{Dialer: inner}
	forwarder, err := portforward.NewOnAddressesForStreamingWithContext(
		ctx, dialer, []string{loopback}, []string{ports}, c.ready, nil, nil)
	if err != nil {
		return err
	}
	if err = forwarder.ForwardPorts(); refused.Load() {
		return errRefused
	}
	return cmp.Or(dialer.err, err, ctx.Err())
}

func (c *connection) state() (listened, ended bool, err error) {
	ended = isClosed(c.done)
	if ended {
		err = c.err
	}
	return isClosed(c.ready), ended, err
}

// close waits for the local port to be free. A dial cannot be cancelled, so one that hangs is not waited for.
func (c *connection) close() {
	c.cancel()
	if isClosed(c.ready) {
		<-c.done
	}
}

func isClosed(channel chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}

// errorKeepingDialer keeps the kind of a failure, which the forwarder turns into text.
type errorKeepingDialer struct {
	httpstream.Dialer
	err error
}

func (d *errorKeepingDialer) Dial(protocols ...string) (connection httpstream.Connection, protocol string, _ error) {
	connection, protocol, d.err = d.Dialer.Dial(protocols...)
	return connection, protocol, d.err
}
