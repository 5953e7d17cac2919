package plugin

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
)

const markdownFormat = "markdown"

func (f *commonFlags) addOutputFlags(command *cobra.Command) {
	f.print = genericclioptions.NewPrintFlags("")
	f.print.AddFlags(command)
	flags := command.Flags()
	own := strings.Join(slices.Concat([]string{"wide", "report"}, f.ownFormats), ", ")
	flags.Lookup("output").Usage = "Print in another `FORMAT`: " + own +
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

var dryRunModes = map[string]reconcile.DryRun{
	"none": reconcile.NoDryRun, "client": reconcile.ClientDryRun, "server": reconcile.ServerDryRun,
}

func (f *commonFlags) outputOptions() (render.Options, error) {
	dryRun, known := dryRunModes[f.dryRun]
	if !known {
		return render.Options{}, fmt.Errorf("--dry-run must be none, client or server, not %q", f.dryRun)
	}
	options := render.Options{
		NoHeaders:  f.noHeaders,
		Namespaces: f.selection.AllNamespaces,
		Diff:       f.diff,
		DryRun:     dryRun,
		Streaming:  f.watch.enabled,
	}
	var err error
	switch format := f.format(); {
	case format == "wide":
		options.Wide = true
	case format == "report":
		options.Report = true
	case format == markdownFormat && f.watch.enabled:
		err = errors.New("-o markdown cannot be combined with --watch")
	case slices.Contains(f.ownFormats, format):
		options.Lines, options.Markdown = true, format == markdownFormat
	case format == "" && *f.print.TemplatePrinterFlags.TemplateArgument == "":
	default:
		options.Objects, err = f.print.ToPrinter()
		if genericclioptions.IsNoCompatiblePrinterError(err) {
			err = fmt.Errorf("unknown output format %q: use one of %s", format, strings.Join(f.formats(), ", "))
		}
	}
	return options, err
}

func (f *commonFlags) formats() []string {
	return slices.Concat([]string{"wide", "report"}, f.ownFormats, f.print.AllowedFormats())
}

func (f *commonFlags) format() string { return *f.print.OutputFormat }
