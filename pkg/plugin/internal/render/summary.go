package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
)

func summary[D any](view View[D], results []reconcile.Result[D], failedContexts int, dryRun reconcile.DryRun) string {
	counts := map[string]int{}
	for _, result := range results {
		if view.CountAs != nil {
			counts[view.CountAs(result)]++
		} else {
			counts[string(result.Outcome)]++
		}
	}
	rank := func(word string) int { return slices.Index(reconcile.Outcomes, reconcile.Outcome(word)) }
	words := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(rank(a)-rank(b), strings.Compare(a, b))
	})
	var parts []string
	for _, word := range words {
		parts = append(parts, fmt.Sprintf("%d %s", counts[word], word))
	}
	text := fmt.Sprintf("%s: %s", Count(len(results), view.Noun), strings.Join(parts, ", "))
	text = strings.TrimSuffix(text, ": ")
	if failedContexts > 0 {
		text += fmt.Sprintf("; %s failed", Count(failedContexts, "context"))
	}
	switch dryRun {
	case reconcile.ClientDryRun:
		return text + " (dry run)"
	case reconcile.ServerDryRun:
		return text + " (server dry run)"
	default:
		return text
	}
}
