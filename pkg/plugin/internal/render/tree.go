package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
)

// Branch is one line of a tree, and the lines under it.
type Branch struct {
	State    Cell
	Text     string
	Branches []Branch
}

func printTrees[D any](p *Printer, view View[D], results []reconcile.Result[D]) error {
	if view.Tree == nil || p.NoHeaders {
		return nil
	}
	var text strings.Builder
	for _, result := range results {
		if result.IsContextFailure() {
			continue
		}
		if branches := view.Tree(result); len(branches) > 0 {
			fmt.Fprintf(&text, "\n%s\n", Escape(inContexts(p.name(result.Target), result.Context)))
			p.writeBranches(&text, "", branches)
		}
	}
	if text.Len() > 0 {
		text.WriteString("\n")
	}
	_, err := io.WriteString(p.Out, text.String())
	return err
}

func (p *Printer) writeBranches(text *strings.Builder, indent string, branches []Branch) {
	for i, branch := range branches {
		fork := "├─ "
		below := "│  "
		if i == len(branches)-1 {
			fork = "└─ "
			below = "   "
		}
		fmt.Fprintf(text, "%s%s[%s] %s\n", indent, fork, p.cell(branch.State), p.text(branch.Text))
		p.writeBranches(text, indent+below, branch.Branches)
	}
}
