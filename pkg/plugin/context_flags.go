package plugin

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// contextFlags spread a run over several contexts of the kubeconfig.
type contextFlags struct {
	patterns []string
	// waves is bound only on the verbs that write images. Each holds patterns, with commas between them.
	waves []string
}

func (f *contextFlags) addTo(flags *pflag.FlagSet) {
	flags.StringSliceVar(&f.patterns, "contexts", nil,
		"Run in all of these kubeconfig `CONTEXTS` at once, given as names or globs")
}

// oneClusterFlags say which cluster is meant, or hold credentials that must not go to any other.
var oneClusterFlags = []string{
	"context", "server", "cluster", "user", "token", "client-certificate", "client-key",
	"certificate-authority", "tls-server-name", "insecure-skip-tls-verify",
}

// toGroups returns the contexts of each wave, or those of --contexts as one group, or else nothing.
func (f *contextFlags) toGroups(env environment, watch bool) (groups [][]string, _ error) {
	flag, lists := "--contexts", [][]string{f.patterns}
	switch {
	case len(f.patterns) == 0 && len(f.waves) == 0:
		return nil, nil
	case len(f.patterns) > 0 && len(f.waves) > 0:
		return nil, errors.New("--wave names its own contexts, so it cannot be combined with --contexts")
	case len(f.waves) > 0:
		flag, lists = "--wave", nil
		for _, wave := range f.waves {
			lists = append(lists, strings.Split(wave, ","))
		}
	}
	if i := slices.IndexFunc(oneClusterFlags, env.root.PersistentFlags().Changed); i >= 0 {
		return nil, fmt.Errorf("%s cannot be combined with --%s, which is for one cluster", flag, oneClusterFlags[i])
	}
	if watch {
		return nil, fmt.Errorf("%s cannot be combined with --watch", flag)
	}
	known, err := env.contexts()
	if err != nil || len(known) == 0 {
		return nil, cmp.Or(err, cluster.ErrNoKubeconfig)
	}
	for i, patterns := range lists {
		names, err := fleet.Match(patterns, known)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
		// A canary can come before a glob that matches it too.
		earlier := slices.Concat(groups...)
		names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(earlier, name) })
		if len(names) == 0 {
			return nil, fmt.Errorf("--wave %s has only contexts of earlier waves", f.waves[i])
		}
		groups = append(groups, names)
	}
	return groups, nil
}
