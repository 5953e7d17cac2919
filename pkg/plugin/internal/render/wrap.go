package render

import (
	"strings"

	"github.com/olekukonko/tablewriter/pkg/twwarp"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"k8s.io/cli-runtime/pkg/printers"
)

// fitsFindings reports whether a person reads stderr, and has not asked for everything.
func (p *Printer) fitsFindings() bool { return !p.Wide && printers.IsTerminal(p.ErrOut) }

// wrap breaks text between words, so that it fits in width after a label. Later lines start below its first word.
func wrap(label, text string, width int) string {
	indent := twwidth.Width(label) + 1
	if indent+twwidth.Width(text) <= width {
		return label + " " + text
	}
	lines, _ := twwarp.WrapString(text, width-indent)
	return label + " " + strings.Join(lines, "\n"+strings.Repeat(" ", indent))
}
