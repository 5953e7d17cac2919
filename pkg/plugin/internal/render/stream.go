package render

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/olekukonko/tablewriter/pkg/twwidth"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
)

// opening is how long a table's first rows are held back, to be sorted and sized together.
const opening = 500 * time.Millisecond

// Stream prints a target's result whenever it differs from the one before. Flush it when it is done.
type Stream[D any] struct {
	printer *Printer
	view    View[D]

	mu   sync.Mutex
	last map[cluster.Ref]said
	// held are the results that wait while holding lasts.
	holding bool
	held    []reconcile.Result[D]
	hidden  []string
	// widths only grow, as the rows already printed cannot be moved.
	widths []int
}

// said is what was last printed about a target.
type said struct {
	gist     string
	findings []reconcile.Finding
}

// NewStream returns a Stream that has printed nothing yet.
func NewStream[D any](printer *Printer, view View[D]) *Stream[D] {
	return &Stream[D]{printer: printer, view: view, last: map[cluster.Ref]said{}, holding: printer.Tabular()}
}

// Show prints result, unless it says what the last one for its target did. A write is always news.
func (s *Stream[D]) Show(result reconcile.Result[D]) {
	gist := fmt.Sprint(result.Outcome, s.view.Rows(result, true), result.Findings)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.last[result.Target].gist == gist && result.Outcome != reconcile.Changed {
		return
	}
	s.last[result.Target] = said{gist: gist, findings: s.last[result.Target].findings}
	if s.held = append(s.held, result); !s.holding {
		s.printHeld()
	} else if len(s.held) == 1 {
		time.AfterFunc(opening, s.Flush)
	}
}

// Flush prints what is held back, and holds back nothing more.
func (s *Stream[D]) Flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.holding = false; len(s.held) > 0 {
		s.printHeld()
	}
}

func (s *Stream[D]) printHeld() {
	p, results := s.printer, s.held
	s.held = nil
	slices.SortStableFunc(results, func(a, b reconcile.Result[D]) int {
		return cmp.Or(cmp.Compare(a.Target.Namespace, b.Target.Namespace), cmp.Compare(a.Target.String(), b.Target.String()))
	})
	err := printDiffs(p, results)
	switch {
	case err != nil:
	case p.Report:
		err = writeJSON(p.Out, itemFor(results[0]), "") // Only tables are held back.
	case p.Objects != nil:
		err = printObjects(p, results)
	default:
		err = errors.Join(s.writeRows(tableLines(p, s.view, results)), printTrees(p, s.view, results))
	}
	for i := range results {
		results[i].Findings = s.newFindings(results[i])
	}
	if Findings(p, results); err != nil {
		p.Notice("error: cannot print %s: %v", results[0].Target, err)
	}
}

// newFindings leaves out those that the target's last result had too.
func (s *Stream[D]) newFindings(result reconcile.Result[D]) []reconcile.Finding {
	before, known := s.last[result.Target]
	if known {
		s.last[result.Target] = said{gist: before.gist, findings: result.Findings}
	}
	return slices.DeleteFunc(slices.Clone(result.Findings), func(f reconcile.Finding) bool { return slices.Contains(before.findings, f) })
}

// Warn prints a finding about a target, unless that is the last thing said of it.
func (s *Stream[D]) Warn(finding reconcile.Finding) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if before := s.last[finding.Object]; before.gist != string(finding.Code) {
		s.last[finding.Object] = said{gist: string(finding.Code), findings: before.findings}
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
	first := s.widths == nil
	if first {
		s.hidden = s.printer.toHide(lines, s.view.Columns)
		s.printer.mentionHidden(s.hidden)
	}
	if lines = without(lines, s.hidden); !first && !s.printer.NoHeaders {
		lines = lines[1:]
	}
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
