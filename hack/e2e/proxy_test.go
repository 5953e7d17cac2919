package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/proxy"
)

// hold keeps one request waiting while a script changes the cluster under it.
type hold struct {
	arrived chan struct{}
	release func()
}

// The proxy commands see only the plugin's requests, as "METHOD URI". "proxy of CONTEXT" picks another proxy.
//
//	proxy reset                               forgets the requests and the faults
//	proxy requests N PATTERN                  counts requests; <N allows any number below N
//	proxy writes N                            counts those that could store something
//	proxy await PATTERN [N]                   waits for a request, or for N
//	proxy fault FAULT PATTERN [TIMES [SKIP]]  FAULT is a status code, hang, cut or ignore,
//	                                          or lost:FAULT once the request has taken effect
//	proxy hold PATTERN [SKIP]                 keeps the next such request waiting
//	proxy held                                waits for that request
//	proxy release                             lets it go
//	proxy drop-watches                        cuts every open watch
func proxyCommand(ts *testscript.TestScript, _ bool, args []string) {
	w := workspaceOf(ts)
	through := w.proxy
	if args[0] == "of" {
		through, args = w.contexts[args[1]], args[2:]
	}
	switch args[0] {
	case "reset":
		through.Reset()
	case "requests":
		checkCount(ts, requestsOfPlugin(through, proxy.Request.FromPlugin), args[1], args[2])
	case "writes":
		checkCount(ts, requestsOfPlugin(through, proxy.Request.Writes), args[1], "")
	case "await":
		await(ts, func() error {
			requests := requestsOfPlugin(through, proxy.Request.FromPlugin)
			matcher := regexp.MustCompile(args[1])
			requests = slices.DeleteFunc(requests, func(request string) bool { return !matcher.MatchString(request) })
			if len(requests) < optionalNumber(ts, args, 2, 1) {
				return fmt.Errorf("only %d requests match %q", len(requests), args[1])
			}
			return nil
		})
	case "fault":
		fault, err := faultNamed(args[1])
		ts.Check(err)
		through.Inject(proxy.Rule{
			Fault: fault,
			Match: regexp.MustCompile(args[2]),
			Times: optionalNumber(ts, args, 3, 1),
			Skip:  optionalNumber(ts, args, 4, 0),
		})
	case "hold":
		w.holdNext(through, regexp.MustCompile(args[1]), optionalNumber(ts, args, 2, 0))
	case "held":
		select {
		case <-w.hold.arrived:
		case <-time.After(waitTimeout):
			ts.Fatalf("the request to hold never came")
		}
	case "release":
		w.hold.release()
	case "drop-watches":
		through.DropWatches()
	default:
		ts.Fatalf("unknown proxy command %q", args[0])
	}
}

// optionalNumber returns the argument at index, or fallback if there are fewer.
func optionalNumber(ts *testscript.TestScript, args []string, index, fallback int) int {
	if index >= len(args) {
		return fallback
	}
	return number(ts, args[index])
}

func (w *workspace) holdNext(through *proxy.Proxy, match *regexp.Regexp, skip int) {
	arrived, released := make(chan struct{}), make(chan struct{})
	w.hold = &hold{arrived: arrived, release: sync.OnceFunc(func() { close(released) })}
	through.Inject(proxy.Rule{Match: match, Skip: skip, Times: 1, Fault: proxy.Before(func() {
		close(arrived)
		<-released
	})})
}

func (w *workspace) pluginRequests(keep func(proxy.Request) bool) []string {
	return requestsOfPlugin(w.proxy, keep)
}

func requestsOfPlugin(through *proxy.Proxy, keep func(proxy.Request) bool) (lines []string) {
	for _, request := range through.Requests() {
		if request.FromPlugin() && keep(request) {
			lines = append(lines, request.String())
		}
	}
	return lines
}

func faultNamed(name string) (proxy.Fault, error) {
	if inner, lost := strings.CutPrefix(name, "lost:"); lost {
		fault, err := faultNamed(inner)
		return proxy.AfterForwarding(fault), err
	}
	switch name {
	case "hang":
		return proxy.Hang, nil
	case "ignore":
		return proxy.Ignore, nil
	case "cut":
		return proxy.Cut, nil
	default:
		code, err := strconv.Atoi(name)
		return proxy.Status(code), err
	}
}
