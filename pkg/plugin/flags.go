package plugin

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
)

// commonFlags are the flags that mean the same on every verb.
type commonFlags struct {
	selection    cluster.Selection
	contexts     contextFlags
	print        *genericclioptions.PrintFlags
	noHeaders    bool
	dryRun       string
	diff         bool
	exitCode     bool
	concurrency  int
	fieldManager string
	// wait and watch are bound only on the verbs that can wait, or keep running.
	wait  waitFlags
	watch watchFlags
	// ownFormats are the verb's own values of -o, which print its view's Line.
	ownFormats []string
}

func (f *commonFlags) addTo(command *cobra.Command) {
	f.addToReadOnly(command)
	markAs(sharedMark, command.Flags(), func() {
		f.addSelectionFlags(command.Flags())
		f.addWriteFlags(command)
	})
}

func (f *commonFlags) addWriteFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.dryRun, "dry-run", "none",
		"Only preview. `MODE` client sends no write, and server has each checked but not stored")
	flags.BoolVar(&f.diff, "diff", false, "Also print a unified diff of each change; add --dry-run to only look")
	flags.StringVar(&f.fieldManager, "field-manager", "",
		"Keep the written fields under this `NAME`, so that a server-side apply conflicts with them")
	flags.Lookup("dry-run").NoOptDefVal = "client"
	completeValues(command, "dry-run", "client", "server", "none")
}

func (f *commonFlags) addExcludeFlag(flags *pflag.FlagSet) {
	flags.StringSliceVar(&f.selection.Exclude, "exclude", nil,
		"Leave the workload `TYPE/NAME` out of the selection (repeatable)")
}

// addToReadOnly binds the flags of a verb that takes no arguments and never writes.
func (f *commonFlags) addToReadOnly(command *cobra.Command) {
	markAs(sharedMark, command.Flags(), func() {
		f.addScopeFlags(command.Flags())
		f.contexts.addTo(command.Flags())
		f.addOutputFlags(command)
	})
}

func (f *commonFlags) addScopeFlags(flags *pflag.FlagSet) {
	flags.StringVarP(&f.selection.Selector, "selector", "l", "", "Select by `LABELS`, such as app=web,tier!=cache")
	flags.BoolVarP(&f.selection.AllNamespaces, "all-namespaces", "A", false, "Search every namespace")
}

func (f *commonFlags) addSelectionFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&f.selection.All, "all", false, "Select everything in the namespace")
	flags.StringSliceVarP(&f.selection.Files.Filenames, "filename", "f", nil,
		"Select the live objects that a `FILE`, directory or URL names; - is stdin")
	flags.StringVarP(&f.selection.Files.Kustomize, "kustomize", "k", "",
		"Select the live objects that a kustomization `DIR` names")
	flags.BoolVarP(&f.selection.Files.Recursive, "recursive", "R", false, "Read the directories of -f recursively")
}

// selectAmong is for a verb that acts on these types alone: its arguments are names, and
// without any it takes everything. It returns args without a leading type, which narrows the types.
func (f *commonFlags) selectAmong(types []cluster.Type, args []string) []string {
	for _, t := range types {
		words := []string{strings.ToLower(t.Kind), t.Resource.Resource, t.Resource.GroupResource().String()}
		mayBeType := len(args) > 1 || len(args) == 1 && (f.selection.Searches() || f.selection.AllNamespaces)
		if mayBeType && slices.Contains(words, strings.ToLower(args[0])) {
			types, args = []cluster.Type{t}, args[1:]
			break
		}
	}
	s := &f.selection
	s.DefaultTypes = types
	s.BareNameTypes = types
	s.OnlyNames = true
	f.selectAllByDefault(args)
	return args
}

// selectAllByDefault is for a verb that takes the whole namespace when nothing is selected.
func (f *commonFlags) selectAllByDefault(args []string) {
	s := &f.selection
	s.All = s.All || len(args) == 0 && s.Selector == "" && !s.HasFiles()
}

// refuseBlanks catches an unset shell variable, which would pass for no filter, no backup or every port.
func refuseBlanks(flags *pflag.FlagSet) (err error) {
	// kubectl takes these empty, and neither widens what is done.
	mayBeBlank := []string{"output", "resource-version"}
	flags.VisitAll(func(flag *pflag.Flag) {
		values := valuesOf(flag)
		blank := len(values) == 0 || slices.ContainsFunc(values, func(value string) bool {
			return strings.TrimSpace(value) == ""
		})
		if flag.Changed && blank && !slices.Contains(mayBeBlank, flag.Name) {
			err = fmt.Errorf("--%s is empty", flag.Name)
		}
	})
	return err
}

func valuesOf(flag *pflag.Flag) []string {
	if list, isList := flag.Value.(pflag.SliceValue); isList {
		return list.GetSlice()
	}
	return []string{flag.Value.String()}
}

// toSession checks the flags and connects. It sends no request.
func (f *commonFlags) toSession(env environment, args []string) (*session, error) {
	selection := f.selection.ReadingFilesOnce()
	selection.Args = args
	if err := selection.Validate(); err != nil {
		return nil, err
	}
	if f.concurrency < 1 {
		return nil, errors.New("--concurrency must be at least 1")
	}
	problems := metav1validation.ValidateFieldManager(f.fieldManager, field.NewPath("--field-manager"))
	if len(problems) > 0 {
		return nil, problems.ToAggregate()
	}
	timeout, err := f.wait.toTimeout()
	if err != nil {
		return nil, err
	}
	output, err := f.outputOptions()
	if err != nil {
		return nil, err
	}
	groups, err := f.contexts.toGroups(env, f.watch.enabled)
	if err != nil {
		return nil, err
	}
	output.Contexts = len(groups) > 0
	printer := render.NewPrinter(env.IOStreams, output)
	s := &session{selection: selection, printer: printer, progress: printer.NewProgress()}
	s.exitCode, s.watch, s.context = f.exitCode, f.watch, *env.config.Context
	s.Options = run.Options{
		DryRun:       output.DryRun,
		FieldManager: f.fieldManager,
		Concurrency:  f.concurrency,
		Timeout:      timeout,
		Progress:     s.progress,
		KeepObjects:  printer.ShowsObjects(),
	}
	if err := s.connect(env, groups, f.print.JSONYamlPrintFlags.ShowManagedFields); err != nil {
		return nil, err
	}
	s.warnOfBlanks(env)
	return s, nil
}
