package render

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/olekukonko/tablewriter/pkg/twwidth"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
)

// Stream prints a target's result whenever it differs from the one before.
type Stream[D any] struct {
	printer *Printer
	view    View[D]

	mu   sync.Mutex
	last map[cluster.Ref]string
	// widths only grow, as the rows already printed cannot be moved.
	widths []int
}

// NewStream returns a Stream that has printed nothing yet.
func NewStream[D any](printer *Printer, view View[D]) *Stream[D] {
	return &Stream[D]{printer: printer, view: view, last: map[cluster.Ref]string{}}
}

// Show prints result, unless it says what the last one for its target did. A write is always news.
func (s *Stream[D]) Show(result reconcile.Result[D]) {
	p, results := s.printer, []reconcile.Result[D]{result}
	gist := fmt.Sprint(result.Outcome, s.view.Rows(result, true), result.Findings)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.last[result.Target] == gist && result.Outcome != reconcile.Changed {
		return
	}
	s.last[result.Target] = gist
	err := printDiffs(p, results)
	switch {
	case err != nil:
	case p.Report:
		err = writeJSON(p.Out, itemFor(result), "")
	case p.Objects != nil:
		err = printObjects(p, results)
	default:
		err = errors.Join(s.writeRows(tableLines(p, s.view, results, s.widths == nil)), printTrees(p, s.view, results))
	}
	if Findings(p, results); err != nil {
		p.Notice("error: cannot print %s: %v", result.Target, err)
	}
}

// Warn prints a finding about a target, unless that is the last thing said of it.
func (s *Stream[D]) Warn(finding reconcile.Finding) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.last[finding.Object] != finding.Code {
		s.last[finding.Object] = finding.Code
		_, _ = io.WriteString(s.printer.ErrOut, s.printer.findingText(finding, 1))
	}
}

// Forget drops what is remembered of a target.
func (s *Stream[D]) Forget(target cluster.Ref) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.last, target)
}

func (s *Stream[D]) writeRows(lines [][]string) error {
	s.widths = widen(s.widths, lines)
	var text strings.Builder
	for _, line := range lines {
		for i, cell := range line[:len(line)-1] {
			text.WriteString(cell + strings.Repeat(" ", s.widths[i]-twwidth.Width(cell)+columnGap))
		}
		text.WriteString(line[len(line)-1] + "\n")
	}
	_, err := io.WriteString(s.printer.Out, text.String())
	return err
}
