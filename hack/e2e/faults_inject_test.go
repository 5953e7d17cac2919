package e2e

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/proxy"
)

var (
	faultNames = []string{
		"403", "409", "410", "429", "500", "hang", "cut", "lost:cut", "lost:504", "SIGINT", "SIGKILL",
	}
	transientFaults = []string{"429", "500", "hang", "cut", "lost:cut", "lost:504"}
	signals         = map[string]os.Signal{"SIGINT": syscall.SIGINT, "SIGKILL": syscall.SIGKILL}
)

// faultCase is one fault at one request: the next to match pattern once skip of them have passed.
type faultCase struct {
	fault, pattern string
	skip           int
}

func (c faultCase) String() string { return fmt.Sprint(c.fault, " ", c.pattern, " ", c.skip) }

// transient reports whether a second try would get past the fault.
func (c faultCase) transient() bool {
	return c.fault == "409" && c.atWrite() || slices.Contains(transientFaults, c.fault)
}

func (c faultCase) atWrite() bool {
	return !strings.HasPrefix(c.pattern, "^GET") && !strings.Contains(c.pattern, "selfsubjectreviews")
}

// reachedBy reports whether a run that sends these requests meets the fault.
func (c faultCase) reachedBy(requests []string) bool {
	matches := 0
	for _, pattern := range requests {
		if pattern == c.pattern {
			matches++
		}
	}
	return matches > c.skip
}

// faultCasesFor pairs every request with every fault.
func faultCasesFor(requests []string) (cases []faultCase) {
	seen := map[string]int{}
	for _, pattern := range requests {
		for _, fault := range faultNames {
			cases = append(cases, faultCase{fault: fault, pattern: pattern, skip: seen[pattern]})
		}
		seen[pattern]++
	}
	return cases
}

// inject makes c the proxy's only fault, and returns the flags that a run needs to get through it.
func (r *trial) inject(c faultCase) (flags []string) {
	rule := proxy.Rule{Match: regexp.MustCompile(c.pattern), Skip: c.skip, Times: 1}
	if signal, isSignal := signals[c.fault]; isSignal {
		rule.Fault = r.signalFault(signal)
	} else {
		fault, err := faultNamed(c.fault)
		must(r.t, err)
		rule.Fault = fault
	}
	r.w.proxy.Reset()
	r.w.proxy.Inject(rule)
	if c.fault == "hang" {
		return []string{"--request-timeout=2s"}
	}
	return nil
}

// signalFault signals the plugin and then lets the request through, even if the plugin has died.
// It holds r.process meanwhile, so that run does not return before the request has taken effect.
func (r *trial) signalFault(signal os.Signal) proxy.Fault {
	return func(w http.ResponseWriter, request *http.Request, upstream http.Handler) {
		body, _ := io.ReadAll(request.Body)
		request.Body = io.NopCloser(bytes.NewReader(body))
		process := <-r.process
		defer func() { r.process <- process }()
		_ = process.Signal(signal)
		time.Sleep(50 * time.Millisecond)
		// A watch has no effect to wait for, and would never end.
		if request.URL.Query().Get("watch") != "true" {
			request = request.WithContext(context.WithoutCancel(request.Context()))
		}
		upstream.ServeHTTP(w, request)
	}
}

// expectFired checks how many faults the last run met.
func (r *trial) expectFired(want int, got result) {
	r.t.Helper()
	if fired := r.w.proxy.Fired(); fired != want {
		requests := strings.Join(r.w.pluginRequests(proxy.Request.FromPlugin), "\n")
		r.t.Fatalf("%d faults fired, want %d, among:\n%s\n%s", fired, want, requests, got.text)
	}
}
