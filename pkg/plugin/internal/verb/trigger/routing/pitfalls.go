package routing

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Pitfalls returns what is wrong with a Trigger's filter, whatever the event.
func (s Spec) Pitfalls(trigger cluster.Ref) []reconcile.Finding {
	r := review{trigger: trigger}
	if len(s.Filters) == 0 {
		r.checkWildcards(termsOf(legacy, s.Filter.Attributes), reconcile.SeverityError)
	} else if len(s.Filter.Attributes) > 0 {
		r.warn(code.FilterOverridden, "move what filter says into filters",
			"filters is set, so filter is ignored; in force is %s", cmp.Or(s.String(), "nothing"))
	}
	for _, entry := range s.Filters {
		r.check(entry, reconcile.SeverityError)
	}
	return r.findings
}

type review struct {
	trigger  cluster.Ref
	findings []reconcile.Finding
}

func (r *review) warn(about code.Code, hint, format string, args ...any) {
	r.findings = append(r.findings, reconcile.Warning(about, r.trigger, format, args...).WithHint("%s", hint))
}

// check gives severity to a term that every event must meet. Under any or not, others can still pass.
func (r *review) check(f Filter, severity reconcile.Severity) {
	switch why, terms := f.dropped(), f.terms(); {
	case why != "" && len(terms) > 0:
		r.warn(code.EmptyFilterValue, "give it an attribute and a value",
			"%s, so it is skipped and lets events through", why)
	case why != "":
		r.warn(code.FilterDropped, "correct it, or take it out", "%s, so Knative skips it without a word", why)
	case len(terms) > 0:
		r.checkWildcards(terms, severity)
	case len(f.All) > 0:
		for _, entry := range f.All {
			r.check(entry, severity)
		}
	case len(f.Any) > 0:
		for _, entry := range f.Any {
			r.check(entry, reconcile.SeverityWarning)
		}
	case f.Not != nil:
		r.check(*f.Not, reconcile.SeverityWarning)
	default:
		r.checkExpression(f.CESQL)
	}
}

func (r *review) checkWildcards(terms []term, severity reconcile.Severity) {
	for _, t := range terms {
		if strings.Contains(t.wanted, "*") {
			r.findings = append(r.findings, reconcile.Error(code.LiteralWildcard, r.trigger,
				"its filter on %s is %q, where * matches only a *", t.attribute, t.wanted).As(severity).
				WithHint("leave the attribute out to take every value, or use a prefix or suffix under filters"))
		}
	}
}

func (r *review) checkExpression(text string) {
	x := compile(text)
	if x.mixed {
		r.warn(code.FilterAmbiguous, "add brackets",
			"its expression %.80q mixes AND, OR or XOR, which group to the right: a AND b OR c is a AND (b OR c)", text)
	}
	if x.err != nil {
		unchecked := reconcile.NotChecked(r.trigger, fmt.Sprintf("its expression %.80q", text), x.err)
		r.findings = append(r.findings, unchecked)
	} else if !x.isBoolean() {
		r.warn(code.FilterNotBoolean, "compare it with something",
			"its expression %.80q is not boolean, on which Knative's filter crashes", text)
	}
}
