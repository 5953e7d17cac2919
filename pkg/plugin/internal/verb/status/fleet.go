package status

import (
	"context"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
)

// RunIn surveys several contexts side by side. An object that two of them reach is shown once.
func (s Survey) RunIn(ctx context.Context, members []fleet.Member) (page fleet.Outcome[Data]) {
	items, findings := make([][]Item, len(members)), make([][]reconcile.Finding, len(members))
	concurrent.Each(members, concurrent.Unlimited, func(i int, member fleet.Member) {
		err := member.Read(ctx, func(ctx context.Context) error {
			own := s
			own.Options = member.Options
			found, err := own.Run(ctx)
			items[i], findings[i] = found.Results, found.Findings
			return err
		})
		if err != nil {
			items[i] = []Item{fleet.Failure[Data](member.Context, err)}
			items[i][0].Data.Section = Sections[0].Name
		}
	})
	var shown fleet.Claims
	for i, member := range members {
		for _, item := range items[i] {
			owner := shown.Owner(item.UID, member.Context)
			if owner == member.Context {
				page.Results = append(page.Results, item.InContext(member.Context))
			} else if note := fleet.SharedWith(owner); !slices.Contains(findings[i], note) {
				findings[i] = append(findings[i], note)
			}
		}
		page.Findings = append(page.Findings, reconcile.InContext(member.Context, findings[i])...)
	}
	return page
}
