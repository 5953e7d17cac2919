package trigger

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
)

func (d *diagnosis) checkFilter() {
	legacy := filter{Exact: d.spec.Filter.Attributes}
	effective := filter{All: d.spec.Filters}
	if len(d.spec.Filters) == 0 {
		effective = legacy
	}
	if effective.empty() {
		d.step("Filter", "", "none")
		d.hint(code.NoFilter,
			"it has no filter, so any event that the subscriber replies with comes back to it, up to 255 times")
		return
	}
	d.step("Filter", "", "%s", effective)
	if len(d.spec.Filters) > 0 && len(legacy.Exact) > 0 {
		d.report(reconcile.Warning(code.FilterOverridden, d.Ref(),
			"filters is set, so filter is ignored; in force is %s", effective).
			WithHint("move what filter says into filters"))
	}
	d.checkExpression(effective, reconcile.SeverityError)
}

// checkExpression gives severity to a term that every event must meet. Under any or not, others can still pass.
func (d *diagnosis) checkExpression(f filter, severity reconcile.Severity) {
	for _, terms := range []map[string]string{f.Exact, f.Prefix, f.Suffix} {
		for _, attribute := range slices.Sorted(maps.Keys(terms)) {
			if strings.Contains(terms[attribute], "*") {
				d.report(reconcile.Error(code.LiteralWildcard, d.Ref(),
					"its filter on %s is %q, where * matches only a *", attribute, terms[attribute]).As(severity).
					WithHint("leave the attribute out to take every value, or use a prefix or suffix under filters"))
			}
		}
	}
	for _, attribute := range slices.Sorted(maps.Keys(f.Exact)) {
		if f.Exact[attribute] == "" && len(d.spec.Filters) > 0 {
			d.report(reconcile.Warning(code.EmptyFilterValue, d.Ref(),
				"its exact filter on %s has no value, so it is skipped and lets events through", attribute).
				WithHint("give it a value"))
		}
	}
	for _, part := range f.All {
		d.checkExpression(part, severity)
	}
	for _, part := range f.Any {
		d.checkExpression(part, reconcile.SeverityWarning)
	}
	if f.Not != nil {
		d.checkExpression(*f.Not, reconcile.SeverityWarning)
	}
}

// empty reports whether the filter has no expression at all.
func (f filter) empty() bool {
	for _, part := range f.All {
		if !part.empty() {
			return false
		}
	}
	return len(f.Exact)+len(f.Prefix)+len(f.Suffix)+len(f.Any) == 0 && f.Not == nil && f.CESQL == ""
}

func (f filter) String() string {
	var parts []string
	describe := func(relation string, terms map[string]string) {
		for _, attribute := range slices.Sorted(maps.Keys(terms)) {
			parts = append(parts, fmt.Sprintf("%s %s %q", attribute, relation, terms[attribute]))
		}
	}
	describe("is", f.Exact)
	describe("starts with", f.Prefix)
	describe("ends with", f.Suffix)
	for _, part := range f.All {
		parts = append(parts, part.String())
	}
	var alternatives []string
	for _, part := range f.Any {
		alternatives = append(alternatives, part.String())
	}
	if len(alternatives) > 0 {
		parts = append(parts, "("+strings.Join(alternatives, " or ")+")")
	}
	if f.Not != nil {
		parts = append(parts, "not ("+f.Not.String()+")")
	}
	if f.CESQL != "" {
		parts = append(parts, "("+f.CESQL+")")
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " and ")
}
