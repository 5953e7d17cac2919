package render

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// initialDelay is how long a table's first rows are held back, to be sorted and sized together.
const initialDelay = 500 * time.Millisecond

// Stream prints a target's result whenever it differs from the one before. Flush it when it is done.
type Stream[D any] struct {
	// OnClosed, if set, is told when nobody reads stdout any more.
	OnClosed func(error)

	printer *Printer
	view    View[D]

	mu   sync.Mutex
	last map[cluster.Ref]printed
	// While buffering is set, results collect in buffered instead of being printed.
	buffering bool
	buffered  []reconcile.Result[D]
	lastRun   string
	table     growingTable
}

// printed is what was last printed about a target.
type printed struct {
	// fingerprint is equal for two results that would print the same.
	fingerprint string
	findings    []reconcile.Finding
	written     bool
}

// NewStream returns a Stream that has printed nothing yet.
func NewStream[D any](printer *Printer, view View[D]) *Stream[D] {
	if printer.DryRun == reconcile.NoDryRun {
		view.Columns = printer.afterWrite(view.Columns)
	}
	return &Stream[D]{
		printer:   printer,
		view:      view,
		last:      map[cluster.Ref]printed{},
		buffering: printer.Tabular(),
		table:     growingTable{printer: printer, columns: view.Columns},
	}
}

// Show prints result, unless it says what the last one for its target did. A write is always printed.
func (s *Stream[D]) Show(result reconcile.Result[D]) {
	if s.view.Relevant != nil && !s.view.Relevant(result) {
		return
	}
	fingerprint := fmt.Sprint(result.Outcome, s.view.Rows(result, true), result.Findings)
	s.mu.Lock()
	defer s.mu.Unlock()
	before, written := s.last[result.Target], result.Outcome == reconcile.Changed
	if before.fingerprint == fingerprint && !written {
		return
	}
	s.last[result.Target] = printed{fingerprint: fingerprint, findings: before.findings, written: written}
	if s.onlyConfirms(before, result) {
		return
	}
	s.buffered = append(s.buffered, result)
	if !s.buffering {
		s.printBuffered()
	} else if len(s.buffered) == 1 {
		time.AfterFunc(initialDelay, s.Flush)
	}
}

// onlyConfirms picks the pass that a write of our own sets off. A program is told of that one too.
func (s *Stream[D]) onlyConfirms(before printed, result reconcile.Result[D]) bool {
	isNew := func(finding reconcile.Finding) bool { return !slices.Contains(before.findings, finding) }
	return s.view.QuietAfterWrite && s.printer.Tabular() && before.written &&
		result.Outcome == reconcile.Unchanged && !slices.ContainsFunc(result.Findings, isNew)
}

// Flush prints what is held back, and holds back nothing more.
func (s *Stream[D]) Flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.buffering = false
	if len(s.buffered) > 0 {
		s.printBuffered()
	}
}

func (s *Stream[D]) printBuffered() {
	p := s.printer
	results := s.buffered
	s.buffered = nil
	slices.SortStableFunc(results, func(a, b reconcile.Result[D]) int {
		return cmp.Or(
			cmp.Compare(a.Target.Namespace, b.Target.Namespace),
			cmp.Compare(a.Target.String(), b.Target.String()),
		)
	})
	err := printDiffs(p, s.view, results)
	switch {
	case err != nil:
	case p.Report:
		err = writeJSON(p.Out, itemFor(s.view, results[0]), "") // Only tables are held back.
	case p.Objects != nil:
		err = printObjects(p, results)
	default:
		err = errors.Join(s.table.add(tableLines(p, s.view, results), time.Now()), printTrees(p, s.view, results))
	}
	for i := range results {
		results[i].Findings = s.newFindings(results[i])
	}
	Findings(p, results)
	s.mentionRuns(results)
	if errors.Is(err, syscall.EPIPE) && s.OnClosed != nil {
		s.OnClosed(err)
	} else if err != nil {
		p.Notice("error: cannot print %s: %v", results[0].Target, err)
	}
}

// mentionRuns names each run once, however many targets it has changed.
func (s *Stream[D]) mentionRuns(results []reconcile.Result[D]) {
	for i := range results {
		if id := RunID(s.view, results[i:i+1]); id != "" && id != s.lastRun {
			s.lastRun = id
			s.printer.mentionRun(id)
		}
	}
}

// newFindings leaves out those that the target's last result had too.
func (s *Stream[D]) newFindings(result reconcile.Result[D]) []reconcile.Finding {
	before, known := s.last[result.Target]
	if known {
		after := before
		after.findings = result.Findings
		s.last[result.Target] = after
	}
	return slices.DeleteFunc(slices.Clone(result.Findings), func(f reconcile.Finding) bool {
		return slices.Contains(before.findings, f)
	})
}

// Warn prints a finding about a target, unless the last thing printed about it had the same code.
func (s *Stream[D]) Warn(finding reconcile.Finding) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if before := s.last[finding.Object]; before.fingerprint != string(finding.Code) {
		s.last[finding.Object] = printed{fingerprint: string(finding.Code), findings: before.findings}
		s.printer.General([]reconcile.Finding{finding})
	}
}

// Forget drops what is remembered of a target.
func (s *Stream[D]) Forget(target cluster.Ref) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.last, target)
}
