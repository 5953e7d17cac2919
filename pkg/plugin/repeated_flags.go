package plugin

import (
	"fmt"
	"regexp"

	"github.com/spf13/pflag"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
)

// flagsToRepeat makes a suggested command reach the same cluster as the same user. Credentials are never among them.
func flagsToRepeat(flags *pflag.FlagSet, verb string) (words []string) {
	names := []string{
		"kubeconfig", "context", "cluster", "user", "as", "as-group", "as-uid",
		"server", "tls-server-name", "certificate-authority", "insecure-skip-tls-verify",
	}
	if verb == "rollout-latest" || verb == "release" || verb == "undo" {
		names = append(names, "insecure-registry", "registry-ca", "allow-registry", "registry-mirror")
	}
	for _, name := range names {
		flag := flags.Lookup(name)
		for _, value := range valuesOf(flag) {
			if flag.Changed {
				words = append(words,
					fmt.Sprintf("--%s=%s", name, reconcile.ShellWord(addressLogin.ReplaceAllString(value, "://"))))
			}
		}
	}
	return words
}

var addressLogin = regexp.MustCompile(`://[^/]*@`)
