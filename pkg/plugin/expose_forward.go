package plugin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/pflag"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/forward"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/expose"
)

// creatingFlags ask expose-job for objects. Without any of them, --forward only forwards.
var creatingFlags = []string{
	"type", "ingress", "domain", "tls", "tls-secret", "ingress-class", "annotation", "gateway",
	"publish-not-ready", "spec",
}

func checkForwardFlags(flags *pflag.FlagSet) error {
	others := []string{"delete", "watch", "contexts", "dry-run", "diff", "output", "exit-code"}
	if i := slices.IndexFunc(others, flags.Changed); i >= 0 {
		return fmt.Errorf("--forward cannot be combined with --%s", others[i])
	}
	return nil
}

// forwardPorts runs until the selected Jobs have ended. If creates is set, it first exposes them as usual.
func (f *exposeFlags) forwardPorts(ctx context.Context, s *session, verb run.Verb[expose.Data], creates bool) error {
	selected, err := verb.Select(ctx, s.Client)
	if err != nil {
		return err
	}
	targets, err := f.toForward(s, selected.Found)
	if err == nil && creates {
		err = executeOn(ctx, s, verb, expose.View, selected)
	}
	if err != nil {
		return err
	}
	forwarder := &forward.Forwarder{
		Client: s.Client, Reporter: &forwardReporter{printer: s.printer}, Timeout: f.wait.timeout,
	}
	if err := forwarder.Run(ctx, targets); ctx.Err() == nil {
		return err
	}
	return nil // Like --watch, it is meant to be ended by a signal.
}

// toForward passes over a target that cannot be forwarded to, unless it was named.
func (f *exposeFlags) toForward(s *session, found []cluster.Target) (targets []forward.Target, _ error) {
	ports, _ := parsePorts("--port", f.ports) // They have been checked.
	forwarding := expose.Forwarding{Ports: ports, PerIndex: f.spec.PerIndex}
	for _, one := range found {
		if one.Err != nil {
			return nil, one.Err
		}
		target, notes, err := forwarding.Target(one.Object)
		s.printer.General(notes)
		switch {
		case err == nil:
			targets = append(targets, target)
		case s.selection.Searches():
			s.printer.Notice("%s is passed over: %s", one.Ref(), err)
		default:
			return nil, fmt.Errorf("%s: %w", one.Ref(), err)
		}
	}
	if len(targets) == 0 {
		return nil, errors.New("there is nothing to forward to")
	}
	return targets, nil
}

// forwardReporter keeps stdout to the lines with a URL, for a script to read.
type forwardReporter struct {
	mu      sync.Mutex
	printer *render.Printer
}

func (r *forwardReporter) Forwarding(local string, pod cluster.Ref, tunnel forward.Tunnel) {
	scheme, remote := "http", fmt.Sprint(pod, ":", tunnel.Port)
	if strings.HasPrefix(tunnel.Name, "https") || tunnel.Port == 443 || tunnel.Port == 8443 {
		scheme = "https"
	}
	if tunnel.Name != "" {
		remote += " (" + tunnel.Name + ")"
	}
	if tunnel.Index != nil {
		remote += fmt.Sprint(", index ", *tunnel.Index)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.printer.Line("%s://%s -> %s", scheme, local, remote)
}

func (r *forwardReporter) Notice(target cluster.Ref, message string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.printer.Notice("%s: %s", target, message)
}
