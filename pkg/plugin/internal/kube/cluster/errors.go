package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
)

// Unanswered reports whether a request ended with no verdict from the server:
// a broken connection, a timeout or a 5xx. A write that ends so may have happened.
func Unanswered(err error) bool {
	if errors.As(err, new(loginError)) {
		return false
	}
	var status apierrors.APIStatus
	if errors.As(err, &status) {
		return status.Status().Code >= http.StatusInternalServerError
	}
	var transport *url.Error
	var network net.Error
	// client-go gives a reply that broke off no type of its own.
	return errors.As(err, &transport) || errors.As(err, &network) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, context.Canceled) || err != nil && strings.Contains(err.Error(), "reading response body")
}

// Explain words an error for the user, without the request's URL.
func Explain(err error) string {
	if failure, isLogin := errors.AsType[loginError](err); isLogin {
		return failure.Error()
	}
	var transport *url.Error
	if !errors.As(err, &transport) {
		if apierrors.IsUnauthorized(err) {
			return "the cluster rejected your credentials (Unauthorized)"
		}
		return err.Error()
	}
	server := "the cluster"
	if address, parseErr := url.Parse(transport.URL); parseErr == nil {
		server += " at " + address.Host
	}
	switch {
	case errors.Is(err, syscall.ECONNREFUSED):
		return fmt.Sprintf("cannot reach %s: connection refused", server)
	case transport.Timeout():
		return server + " did not answer in time"
	default:
		return fmt.Sprintf("no answer from %s: %v", server, transport.Err)
	}
}

// RetryDelay returns how long to wait before the next attempt: what the server asked for, or a growing pause.
func RetryDelay(err error, attempt int) time.Duration {
	if seconds, asked := apierrors.SuggestsClientDelay(err); asked {
		return min(time.Duration(seconds)*time.Second, time.Minute)
	}
	return wait.Jitter(50*time.Millisecond<<min(attempt, 5), 0.5)
}

// Sleep waits for delay, and reports false if ctx ended first.
func Sleep(ctx context.Context, delay time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(delay):
		return true
	}
}

const readAttempts = 3

// retryRead repeats a read that was throttled or got no answer.
// client-go does so only when the server sends Retry-After.
func retryRead[T any](ctx context.Context, read func() (T, error)) (T, error) {
	for attempt := 1; ; attempt++ {
		value, err := read()
		_, alreadyRetried := apierrors.SuggestsClientDelay(err)
		transient := apierrors.IsTooManyRequests(err) || Unanswered(err)
		if !transient || alreadyRetried || attempt == readAttempts || !Sleep(ctx, RetryDelay(err, attempt)) {
			return value, err
		}
	}
}
