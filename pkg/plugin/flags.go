package plugin

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
)

// commonFlags are the flags that mean the same on every verb.
type commonFlags struct {
	selection   cluster.Selection
	print       *genericclioptions.PrintFlags
	noHeaders   bool
	dryRun      string
	diff        bool
	exitCode    bool
	concurrency int
	// watch is bound only on the verbs that can keep running.
	watch watchFlags
	// ownFormats are the verb's own values of -o, which it prints itself.
	ownFormats []string
}

func (f *commonFlags) addTo(command *cobra.Command) {
	f.addToReadOnly(command)
	flags := command.Flags()
	markShared(flags, func() {
		f.addSelectionFlags(flags)
		flags.StringVar(&f.dryRun, "dry-run", "none", "Only preview. `MODE` client sends no write, and server has each checked but not stored")
		flags.BoolVar(&f.diff, "diff", false, "Also print a unified diff of each change; add --dry-run to only look")
	})
	flags.Lookup("dry-run").NoOptDefVal = "client"
	completeValues(command, "dry-run", "client", "server", "none")
}

// addToReadOnly binds the flags of a verb that takes no arguments and never writes.
func (f *commonFlags) addToReadOnly(command *cobra.Command) {
	markShared(command.Flags(), func() {
		f.addScopeFlags(command.Flags())
		f.addOutputFlags(command)
	})
}

func (f *commonFlags) addScopeFlags(flags *pflag.FlagSet) {
	flags.StringVarP(&f.selection.Selector, "selector", "l", "", "Select by `LABELS`, such as app=web,tier!=cache")
	flags.BoolVarP(&f.selection.AllNamespaces, "all-namespaces", "A", false, "Search every namespace")
}

func (f *commonFlags) addSelectionFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&f.selection.All, "all", false, "Select everything in the namespace")
	flags.StringSliceVarP(&f.selection.Files.Filenames, "filename", "f", nil, "Select the live objects that a `FILE`, directory or URL names; - is stdin")
	flags.StringVarP(&f.selection.Files.Kustomize, "kustomize", "k", "", "Select the live objects that a kustomization `DIR` names")
	flags.BoolVarP(&f.selection.Files.Recursive, "recursive", "R", false, "Read the directories of -f recursively")
}

func (f *commonFlags) addOutputFlags(command *cobra.Command) {
	f.print = genericclioptions.NewPrintFlags("")
	f.print.AddFlags(command)
	flags := command.Flags()
	flags.Lookup("output").Usage = "Print in another `FORMAT`: " + strings.Join(slices.Concat([]string{"wide", "report"}, f.ownFormats), ", ") +
		", json, yaml, name, jsonpath=... or go-template=..."
	completeValues(command, "output", f.formats()...)
	// These work as in kubectl, and would only crowd the help.
	for _, name := range []string{"allow-missing-template-keys", "template", "show-managed-fields"} {
		flags.Lookup(name).Hidden = true
	}
	flags.BoolVar(&f.noHeaders, "no-headers", false, "Print only the table's rows")
	flags.BoolVar(&f.exitCode, "exit-code", false, "Exit 2 when a change is pending or a finding is an error")
	flags.IntVar(&f.concurrency, "concurrency", 32, "How many objects to work on at once")
}

// selectAmong is for a verb that acts on these types alone: its arguments are names, and
// without any it takes everything. It returns args without a leading type, which narrows the types.
func (f *commonFlags) selectAmong(types []cluster.Type, args []string) []string {
	for _, t := range types {
		words := []string{strings.ToLower(t.Kind), t.Resource.Resource, t.Resource.GroupResource().String()}
		if len(args) > 0 && slices.Contains(words, strings.ToLower(args[0])) && (len(args) > 1 || f.selection.Searches() || f.selection.AllNamespaces) {
			types, args = []cluster.Type{t}, args[1:]
			break
		}
	}
	s := &f.selection
	s.DefaultTypes, s.BareNameTypes, s.OnlyNames = types, types, true
	s.All = s.All || len(args) == 0 && s.Selector == "" && !s.HasFiles()
	return args
}

// refuseBlanks catches an unset shell variable, which would pass for no filter, no backup or every port.
func refuseBlanks(flags *pflag.FlagSet) (err error) {
	// kubectl takes these empty, and neither widens what is done.
	mayBeBlank := []string{"output", "resource-version"}
	flags.VisitAll(func(flag *pflag.Flag) {
		values := valuesOf(flag)
		blank := len(values) == 0 || slices.ContainsFunc(values, func(value string) bool { return strings.TrimSpace(value) == "" })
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

func (f *commonFlags) format() string { return *f.print.OutputFormat }

// toSession checks the flags and connects. It sends no request.
func (f *commonFlags) toSession(env environment, args []string) (*session, error) {
	selection := f.selection
	selection.Args = args
	if err := selection.Validate(); err != nil {
		return nil, err
	}
	if f.concurrency < 1 {
		return nil, errors.New("--concurrency must be at least 1")
	}
	output, err := f.outputOptions()
	if err != nil {
		return nil, err
	}
	client, err := env.connect()
	if err != nil {
		return nil, err
	}
	client.KeepManagedFields = f.print.JSONYamlPrintFlags.ShowManagedFields
	return &session{
		client: client, selection: selection, printer: render.NewPrinter(env.IOStreams, output),
		engine: reconcile.NewEngine(client, output.DryRun, f.concurrency), exitCode: f.exitCode, watch: f.watch,
	}, nil
}

var dryRunModes = map[string]reconcile.DryRun{
	"none": reconcile.NoDryRun, "client": reconcile.ClientDryRun, "server": reconcile.ServerDryRun,
}

func (f *commonFlags) outputOptions() (render.Options, error) {
	dryRun, known := dryRunModes[f.dryRun]
	if !known {
		return render.Options{}, fmt.Errorf("--dry-run must be none, client or server, not %q", f.dryRun)
	}
	options := render.Options{NoHeaders: f.noHeaders, Namespaces: f.selection.AllNamespaces, Diff: f.diff, DryRun: dryRun, Streaming: f.watch.enabled}
	var err error
	switch format := f.format(); {
	case format == "wide":
		options.Wide = true
	case format == "report":
		options.Report = true
	case slices.Contains(f.ownFormats, format), format == "" && *f.print.TemplatePrinterFlags.TemplateArgument == "":
	default:
		if options.Objects, err = f.print.ToPrinter(); genericclioptions.IsNoCompatiblePrinterError(err) {
			err = fmt.Errorf("unknown output format %q: use one of %s", format, strings.Join(f.formats(), ", "))
		}
	}
	return options, err
}

func (f *commonFlags) formats() []string {
	return slices.Concat([]string{"wide", "report"}, f.ownFormats, f.print.AllowedFormats())
}
