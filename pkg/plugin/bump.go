package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/bump"
)

type bumpFlags struct {
	commonFlags
	registry    registryFlags
	gates       gateFlags
	request     bump.Options
	policies    bump.Policies
	track       string
	images      []string
	fromCluster bool
}

func newBumpCommand(env environment) *cobra.Command {
	f := &bumpFlags{}
	f.ownFormats = []string{markdownFormat}
	command := &cobra.Command{
		Use:   "bump PATH...",
		Short: "Write newer images into manifests and Helm values",
		Long: `Find the images in the files under each PATH, and change just their bytes. Each
follows its policy, unless --image or --from-cluster says what to write.

Only --from-cluster needs a cluster. It never commits or pushes.`,
		Example: `  # See what the newest minor versions would change
  kubectl deploy bump k8s/ --track minor --diff --dry-run

  # Set one image wherever its repository is named
  kubectl deploy bump overlays/prod --image reg.example/shop/api:1.4.1

  # Let git catch up with a rollout
  kubectl deploy bump overlays/prod --from-cluster -n prod`,
		RunE: func(command *cobra.Command, args []string) error {
			return f.run(env, command, args)
		},
	}
	f.addToReadOnly(command)
	f.gates.addTo(command)
	flags := command.Flags()
	flags.Lookup("output").Usage = "Print in another `FORMAT`: wide, report, or markdown for a pull request"
	markAs(shippingMark, flags, func() { f.registry.addTo(flags, 30*time.Second) })
	flags.StringVar(&f.track, "track", "", "The `POLICY` for this run: "+image.PolicyForms)
	flags.BoolVar(&f.policies.AllowDowngrade, "allow-downgrade", false,
		"Let a policy choose a tag below the current one")
	flags.StringArrayVar(&f.images, "image", nil, "Write this `IMAGE` wherever its repository is named (repeatable)")
	flags.BoolVar(&f.fromCluster, "from-cluster", false, "Write what the live workloads run")
	flags.BoolVar(&f.request.Pin, "pin", false, "Also write a digest where there is none")
	flags.Bool("force", false, "Write what does not look like a container image")
	flags.BoolVar(&f.registry.none, "no-registry", false, "Ask no registry; each --image then needs a digest")
	flags.StringVar(&f.dryRun, "dry-run", "none", "Only preview, and write no file")
	flags.Lookup("dry-run").NoOptDefVal = "client"
	flags.BoolVar(&f.diff, "diff", false, "Also print a unified diff of each file; add --dry-run to only look")
	completeValues(command, "track", "digest", "patch", "minor", "major", "off")
	return command
}

func (f *bumpFlags) run(env environment, command *cobra.Command, paths []string) error {
	output, err := f.outputOptions()
	if err = cmp.Or(err, f.validate(command.Flags(), output, paths)); err != nil {
		return err
	}
	answers, err := f.registry.toAnswers()
	if err != nil {
		return err
	}
	ctx, request := command.Context(), f.request
	if request.Gates, err = f.gates.toGates(command.Flags()); err != nil {
		return err
	}
	if request.Gates.NeedsFirstSeen() {
		return errors.New("a file has no record of when an image was first seen, so --min-age needs --age-from created")
	}
	if request.Source, err = f.toSource(ctx, env); err != nil {
		return err
	}
	request.Paths, request.Content, request.Concurrency, request.Now = paths, answers.Own(), f.concurrency, time.Now()
	request.DryRun, request.Compare = output.DryRun != reconcile.NoDryRun, output.Lines || output.Report
	outcome, err := bump.Run(ctx, request)
	s := &session{printer: render.NewPrinter(env.IOStreams, output), exitCode: f.exitCode}
	s.printer.General(outcome.Findings)
	if err != nil {
		return err
	}
	return conclude(ctx, s, bump.View, outcome)
}

func (f *bumpFlags) validate(flags *pflag.FlagSet, output render.Options, paths []string) error {
	sources := slices.DeleteFunc([]string{"track", "image", "from-cluster"}, func(name string) bool {
		return !flags.Changed(name)
	})
	selecting := slices.IndexFunc([]string{"selector", "all-namespaces", "contexts"}, flags.Changed)
	switch {
	case len(paths) == 0:
		return errors.New("give the files or directories to change, such as . for this one")
	case len(sources) > 1:
		return fmt.Errorf("--%s and --%s cannot be combined", sources[0], sources[1])
	case selecting >= 0 && !f.fromCluster:
		return errors.New("-l, -A and --contexts select live workloads, so they need --from-cluster")
	case output.Objects != nil:
		return errors.New("bump changes files and prints no objects; -o takes wide, report or markdown")
	case output.DryRun == reconcile.ServerDryRun:
		return errors.New("bump writes to no server, so --dry-run takes no value")
	case f.concurrency < 1:
		return errors.New("--concurrency must be at least 1")
	default:
		return nil
	}
}

func (f *bumpFlags) toSource(ctx context.Context, env environment) (bump.Source, error) {
	switch {
	case f.fromCluster:
		return f.readCluster(ctx, env)
	case len(f.images) > 0:
		images, bare, err := image.SplitArguments(f.images)
		if len(bare) > 0 || !strings.ContainsAny(f.images[0], ":@") {
			err = errors.New("--image needs a tag or a digest, as in REPO:TAG")
		}
		if err == nil && f.registry.none {
			err = images.RequireDigests()
		}
		return bump.Given{Images: images}, err
	case f.track != "":
		policy, err := image.ParsePolicy(f.track)
		if err != nil {
			return nil, fmt.Errorf("--track: %w", err)
		}
		f.policies.Track = &policy
	}
	return f.policies, nil
}

// readCluster fails if any context does, as that one might have given a second answer.
func (f *bumpFlags) readCluster(ctx context.Context, env environment) (*bump.Live, error) {
	f.selectAllByDefault(nil)
	s, err := f.toSession(env, nil)
	if err != nil {
		return nil, err
	}
	live := &bump.Live{}
	visit := func(member fleet.Member, found []cluster.Target) { live.Visit(ctx, member, found) }
	return live, fleet.Survey(ctx, slices.Concat(s.waves()...), rollout.Workloads(s.selection), visit)
}
