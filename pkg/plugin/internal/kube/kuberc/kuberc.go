// Package kuberc reads the credential plugin policy from kubectl's preferences, which kubectl does not pass to plugins.
package kuberc

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/plugin/pkg/client/auth/exec"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

type preference struct {
	APIVersion string                  `json:"apiVersion"`
	Kind       string                  `json:"kind"`
	Policy     clientcmdapi.PolicyType `json:"credentialPluginPolicy"`
	Allowlist  []struct {
		Command string `json:"command"`
		// Name is what kubectl 1.35 calls Command.
		Name string `json:"name"`
	} `json:"credentialPluginAllowlist"`
}

// PluginPolicy returns the policy in the file that KUBERC names, or else in ~/.kube/kuberc.
// As with kubectl, a file that cannot be read is an error if it was named, and otherwise a warning.
func PluginPolicy(warnings io.Writer) (clientcmdapi.PluginPolicy, error) {
	named := os.Getenv("KUBERC")
	if named == "off" || os.Getenv("KUBECTL_KUBERC") == "false" {
		return clientcmdapi.PluginPolicy{}, nil
	}
	path := cmp.Or(named, filepath.Join(clientcmd.RecommendedConfigDir, "kuberc"))
	found, err := read(path)
	if err != nil && named != "" {
		return clientcmdapi.PluginPolicy{}, fmt.Errorf("kuberc %s: %w", path, err)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		_, _ = fmt.Fprintf(warnings, "warning: no preferences were loaded from kuberc %s: %v\n", path, err)
	}
	policy, err := found.pluginPolicy()
	if err != nil {
		return clientcmdapi.PluginPolicy{}, fmt.Errorf("kuberc %s: %w", path, err)
	}
	return policy, nil
}

// read returns the first v1beta1 Preference among a file's documents. One of v1alpha1 has no policy.
func read(path string) (preference, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return preference{}, err
	}
	decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(text))
	var problem error
	var hasAlpha bool
	for {
		var document *preference
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF) && hasAlpha:
			return preference{}, nil
		case errors.Is(err, io.EOF):
			return preference{}, problem
		case err != nil:
			problem = err
		case document == nil:
		case document.Kind == "Preference" && document.APIVersion == "kubectl.config.k8s.io/v1beta1":
			return *document, nil
		case document.Kind == "Preference" && document.APIVersion == "kubectl.config.k8s.io/v1alpha1":
			hasAlpha = true
		default:
			problem = errors.New("it holds no Preference of a known version")
		}
	}
}

func (p preference) pluginPolicy() (clientcmdapi.PluginPolicy, error) {
	policy := clientcmdapi.PluginPolicy{PolicyType: p.Policy}
	if p.Allowlist != nil {
		policy.Allowlist = make([]clientcmdapi.AllowlistEntry, len(p.Allowlist))
	}
	for i, entry := range p.Allowlist {
		if entry.Command != "" && entry.Name != "" && entry.Command != entry.Name {
			return policy, fmt.Errorf("allowlist entry #%d has both a command and a name", i+1)
		}
		policy.Allowlist[i].Command = cmp.Or(entry.Command, entry.Name)
	}
	return policy, exec.ValidatePluginPolicy(policy)
}
