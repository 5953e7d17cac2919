package render

import (
	"fmt"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// alike is the first of some findings that say the same, how often they came, and where.
type alike struct {
	reconcile.Finding
	count  int
	places []place
}

// place is an object, or else no more than a context.
type place struct {
	context string
	object  cluster.Ref
}

func (p *Printer) groupAlike(findings []reconcile.Finding) (groups []*alike) {
	type mention struct {
		*alike
		place
	}
	byKey, mentioned := map[reconcile.Finding]*alike{}, map[mention]bool{}
	for _, finding := range findings {
		key := p.likenessOf(finding)
		group := byKey[key]
		if group == nil {
			group = &alike{Finding: finding}
			byKey[key], groups = group, append(groups, group)
		}
		group.count++
		if at := (place{finding.Context, finding.Object}); !mentioned[mention{group, at}] {
			mentioned[mention{group, at}], group.places = true, append(group.places, at)
		}
	}
	return groups
}

// likenessOf is equal for findings that can be said as one. Those with different remedies cannot.
func (p *Printer) likenessOf(finding reconcile.Finding) reconcile.Finding {
	if p.Wide && finding.Object.Kind != "" {
		return finding
	}
	key := reconcile.Finding{
		Severity: finding.Severity,
		Code:     finding.Code,
		Message:  finding.Message,
		Hint:     finding.Hint,
	}
	if finding.Object.Kind != "" {
		key.Object.Kind = "any"
	}
	return key
}

// fold keeps the first few warnings and notes of each code, and counts the rest, which would fill the screen.
// The reader of a log cannot ask again, so there it folds only those that share a remedy.
func (p *Printer) fold(groups []*alike) (folded []*alike) {
	const most = 3
	onTerminal := p.fitsFindings()
	kindOf := func(group *alike) reconcile.Finding {
		switch {
		case onTerminal:
			return reconcile.Finding{Severity: group.Severity, Code: group.Code}
		case group.Hint != "":
			return reconcile.Finding{Severity: group.Severity, Code: group.Code, Hint: group.Hint}
		default:
			return group.Finding
		}
	}
	total, seen := map[reconcile.Finding]int{}, map[reconcile.Finding]int{}
	for _, group := range groups {
		total[kindOf(group)]++
	}
	for _, group := range groups {
		kind := kindOf(group)
		seen[kind]++
		switch {
		case total[kind] <= most, seen[kind] < most:
			folded = append(folded, group)
		case seen[kind] == most:
			rest := kind
			rest.Message = fmt.Sprintf("and %d more like that; -o wide shows them all", total[kind]-most+1)
			folded = append(folded, &alike{Finding: rest})
		}
	}
	return folded
}
