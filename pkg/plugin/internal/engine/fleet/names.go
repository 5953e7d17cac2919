package fleet

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
)

// Match returns the contexts that patterns name, each once, in the order of the patterns.
func Match(patterns, contexts []string) (matched []string, _ error) {
	contexts = slices.Sorted(slices.Values(contexts))
	for _, pattern := range patterns {
		found, err := matchOne(strings.TrimSpace(pattern), contexts)
		if err != nil {
			return nil, err
		}
		for _, name := range found {
			if !slices.Contains(matched, name) {
				matched = append(matched, name)
			}
		}
	}
	return matched, nil
}

func matchOne(pattern string, contexts []string) (found []string, _ error) {
	if slices.Contains(contexts, pattern) {
		return []string{pattern}, nil
	}
	// A context's name is no path. Those of EKS and OpenShift have slashes, which a star is to match too.
	flat := strings.NewReplacer("/", "\x00").Replace
	if _, err := path.Match(flat(pattern), ""); err != nil {
		return nil, fmt.Errorf("%q is not a valid glob", pattern)
	}
	for _, name := range contexts {
		if matches, _ := path.Match(flat(pattern), flat(name)); matches {
			found = append(found, name)
		}
	}
	switch {
	case len(found) > 0:
		return found, nil
	default:
		return nil, fmt.Errorf("%q matches no context; the kubeconfig has %s", pattern, reconcile.Some(contexts))
	}
}
