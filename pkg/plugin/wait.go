package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/check"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/await"
)

type waitCommandFlags struct {
	commonFlags
	owner   ownerFlags
	checks  checkFlags
	images  []string
	request await.Options
}

func newWaitCommand(env environment) *cobra.Command {
	f := &waitCommandFlags{}
	command := &cobra.Command{
		Use:   "wait (TYPE/NAME... | -l LABELS | -k DIR | --helm-release NAME)",
		Short: "Judge rollouts that any tool has made",
		Long: `Wait until the selected workloads' new pods have come up and stayed up, their
Jobs have completed, and other objects say that they are ready. If one fails,
show the evidence, what has changed, and the way back. It never writes.`,
		Example: `  # Judge a Helm upgrade
  helm upgrade shop ./chart && kubectl deploy wait --helm-release shop

  # Judge what kustomize has applied
  kubectl apply -k . && kubectl deploy wait -k .

  # Wait for Flux to sync an image, and judge that
  kubectl deploy wait --flux kustomization/apps --image ghcr.io/acme/api:1.4.0`,
		RunE: func(command *cobra.Command, args []string) error {
			return f.run(command.Context(), env, args)
		},
		ValidArgsFunction: completeObjects(env, await.Types...),
	}
	f.ownFormats = []string{markdownFormat}
	f.addToReadOnly(command)
	flags := command.Flags()
	markAs(sharedMark, flags, func() { f.addSelectionFlags(flags) })
	f.addExcludeFlag(flags)
	f.owner.addTo(flags)
	f.checks.addTo(flags)
	flags.StringArrayVar(&f.images, "image", nil,
		"First wait until the templates that use its repository name this `IMAGE` (repeatable)")
	flags.DurationVar(&f.wait.timeout, "timeout", defaultWaitTimeout,
		"Wait for at most this long, for all objects together; 0 looks once")
	addJudgeFlags(flags, &f.request.Limits, &f.request.LogLines)
	flags.Lookup("max-restarts").Usage =
		"Fail a rollout when a new pod's container reaches this `COUNT` of restarts, or of failed pulls"
	return command
}

func (f *waitCommandFlags) run(ctx context.Context, env environment, args []string) error {
	if err := f.complete(args); err != nil {
		return err
	}
	checks, err := f.checks.toSettings(env, f.request.LogLines)
	if err != nil {
		return err
	}
	s, err := f.toSession(env, args)
	if err != nil {
		return err
	}
	f.request.Selection, f.request.Started = s.selection, time.Now()
	f.request.Checks = checks
	f.request.MeasurerOf = func(member fleet.Member) check.Measurer { return s.measurerOf(member, checks) }
	sites := await.Select(ctx, s.waves()[0], f.request)
	var general []reconcile.Finding
	var targets []cluster.Target
	for _, site := range sites {
		targets = append(targets, site.Selected.Targets()...)
		general = append(general, reconcile.InContext(site.Context, site.Selected.Findings)...)
		s.printer.Namespaces = s.printer.Namespaces || cluster.SpanNamespaces(slices.Values(site.Selected.Targets()))
	}
	general = append(general, checks.Unused(targets)...)
	if ctx.Err() == nil {
		s.printer.General(general)
	}
	if err := sites[0].Err; ctx.Err() != nil || err != nil && !s.spansContexts() {
		return cmp.Or(ctx.Err(), err)
	}
	outcome := await.Judge(ctx, sites, f.request)
	s.printer.General(outcome.Findings)
	outcome.Findings = append(general, outcome.Findings...)
	status := conclude(ctx, s, await.View, outcome)
	publish(s, await.View, outcome, status, judgedWait)
	return status
}

// complete lets an owner, or else the images, stand for a selection.
func (f *waitCommandFlags) complete(args []string) (err error) {
	request, selection := &f.request, &f.selection
	if request.Images, err = image.ParseGiven(f.images); err != nil {
		return fmt.Errorf("--image: %w", err)
	}
	if request.Owner, err = f.owner.toOwner(); err != nil {
		return err
	}
	unselected := len(args) == 0 && !selection.Searches() && !selection.HasFiles()
	namesObjects := selection.HasFiles() || len(args) > 1 || slices.ContainsFunc(args, cluster.HasType)
	switch {
	case request.Owner.Name != "" && namesObjects:
		return fmt.Errorf("%s is a selection, so it cannot be combined with names or files", request.Owner)
	case request.Owner.Name != "":
		selection.All = selection.Selector == ""
	case unselected && len(request.Images) > 0:
		selection.All, request.OnlyUsers = true, true
	case unselected:
		return errors.New("nothing is selected: give TYPE/NAME, -l, --all, -f, -k, --helm-release, --flux, " +
			"--argocd-app or --image")
	}
	f.dryRun = "none" // It has no changes to preview.
	return checkJudgeFlags(request.Limits, request.LogLines)
}
