package render

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
)

const (
	// GitHub keeps ten annotations of a step, and refuses a summary of more than 1 MiB.
	maxAnnotations  = 10
	maxSummaryBytes = 512 << 10
)

// UnderGitHubActions reports whether a runner reads the output.
func UnderGitHubActions() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }

// Annotate has the runner show an error on the run's page. message must be escaped already, and title be our own.
func Annotate(out io.Writer, title, message string) {
	_, _ = fmt.Fprintf(
		out,
		"::error title=%s::%s\n",
		title,
		strings.NewReplacer("%", "%25", "\n", "%0A").Replace(message),
	)
}

// Publish gives a GitHub Actions step its annotations, its summary and its outputs.
func Publish[D any](
	p *Printer, view View[D], results []reconcile.Result[D], general []reconcile.Finding, outputs map[string]string,
) error {
	_, causes := splitOffCauses(results)
	causes = slices.Concat(errorsAmong(general), causes)
	slices.Reverse(causes)
	groups := p.groupAlike(causes)
	for _, group := range slices.Backward(groups[:min(len(groups), maxAnnotations)]) {
		Annotate(p.ErrOut, string(group.Code), p.findingLine(group))
	}
	page := markdown(p, view, results, general)
	if len(page) > maxSummaryBytes {
		page = page[:strings.LastIndexByte(page[:maxSummaryBytes], '\n')+1] + "\nThe rest is in the log.\n"
	}
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		fmt.Fprintf(&lines, "%s=%s\n", name, Escape(outputs[name]))
	}
	return errors.Join(appendTo("GITHUB_STEP_SUMMARY", "\n"+page), appendTo("GITHUB_OUTPUT", lines.String()))
}

// appendTo adds to the file that a variable names, if it names one.
func appendTo(variable, text string) error {
	path := os.Getenv(variable)
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return fmt.Errorf("%s: %w", variable, err)
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
