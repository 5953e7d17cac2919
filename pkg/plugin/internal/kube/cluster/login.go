package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
)

const (
	// promptTimeout is how long a person has to answer a credential plugin.
	promptTimeout = 5 * time.Minute
	// failedLoginLife is how long a failure answers for later requests. After it, a watch logs in again.
	failedLoginLife = 5 * time.Second
	// interruptGrace lets the writes that outlast an interrupt have credentials that are at hand.
	interruptGrace = time.Second
)

// loginError is a request that was never sent, as the kubeconfig's credential plugin gave no credentials.
type loginError struct{ cause error }

func (e loginError) Error() string {
	return "cannot log in to the cluster: " + strings.TrimPrefix(e.cause.Error(), "exec: ")
}

// login shares each run of a credential plugin among the requests that need it. client-go by
// itself runs a failing plugin again for every request, and waits for one that hangs without limit.
type login struct {
	command string
	// refresh runs the plugin, unless client-go holds credentials that have not expired.
	refresh     func() error
	timeout     time.Duration
	interrupted <-chan struct{}

	mu     sync.Mutex
	latest *loginAttempt
}

type loginAttempt struct {
	started time.Time
	// done is closed once err and ended are set.
	done  chan struct{}
	err   error
	ended time.Time
}

// ensure returns once client-go has credentials.
func (l *login) ensure(ctx context.Context) error {
	attempt := l.attempt()
	limit := l.timeout
	for interrupted := l.interrupted; ; interrupted = nil {
		select {
		case <-attempt.done:
			return attempt.err
		case <-ctx.Done():
			return ctx.Err()
		case <-interrupted:
			limit = min(limit, interruptGrace)
		case <-time.After(limit - time.Since(attempt.started)):
			return l.giveUp(attempt)
		}
	}
}

func (l *login) giveUp(attempt *loginAttempt) error {
	select {
	case <-attempt.done:
		return attempt.err
	case <-l.interrupted:
		return loginError{errors.New("interrupted")}
	default:
		return loginError{fmt.Errorf("executable %s did not finish in time; see --request-timeout", l.command)}
	}
}

// attempt returns the attempt that is under way or has just failed, or else starts one.
func (l *login) attempt() *loginAttempt {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.latest != nil && l.latest.stands() {
		return l.latest
	}
	attempt := &loginAttempt{started: time.Now(), done: make(chan struct{})}
	l.latest = attempt
	go func() {
		defer close(attempt.done)
		if err := l.refresh(); err != nil {
			attempt.err = loginError{err}
		}
		attempt.ended = time.Now()
	}()
	return attempt
}

func (a *loginAttempt) stands() bool {
	select {
	case <-a.done:
		return a.err != nil && time.Since(a.ended) < failedLoginLife
	default:
		return true
	}
}

// terminal is held by the one credential plugin that may prompt at a time.
var terminal sync.Mutex

// inTurn has refresh wait for the terminal. A plugin that never ends gives it up when its time to prompt is over.
func inTurn(refresh func() error) func() error {
	return func() error {
		terminal.Lock()
		release := sync.OnceFunc(terminal.Unlock)
		defer release()
		defer time.AfterFunc(promptTimeout, release).Stop()
		return refresh()
	}
}
