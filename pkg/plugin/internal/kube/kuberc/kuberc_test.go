package kuberc

import (
	"io"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"k8s.io/client-go/plugin/pkg/client/auth/exec"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

func FuzzPluginPolicy(f *testing.F) {
	const header = "apiVersion: kubectl.config.k8s.io/v1beta1\nkind: Preference\n"
	f.Add(header + "credentialPluginPolicy: Allowlist\ncredentialPluginAllowlist: [{command: aws}, {name: gke}]\n")
	f.Add("kind: Other\n---\n[\n---\n" + header + "credentialPluginPolicy: DenyAll\n")
	f.Add(header + "credentialPluginPolicy: denyall\n")
	f.Add("a: 1\n--- b\n")
	file := filepath.Join(f.TempDir(), "kuberc")
	f.Fuzz(func(t *testing.T, text string) {
		t.Setenv("KUBERC", file)
		t.Setenv("KUBECTL_KUBERC", "")
		load := func(text string) (clientcmdapi.PluginPolicy, error) {
			if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			return PluginPolicy(io.Discard)
		}
		policy, err := load(text)
		if err != nil && !reflect.ValueOf(policy).IsZero() || exec.ValidatePluginPolicy(policy) != nil {
			t.Errorf("got %+v, %v", policy, err)
		}
		policy, err = load(header + "credentialPluginPolicy: DenyAll\n---\n" + text)
		if err != nil || policy.PolicyType != clientcmdapi.PluginPolicyDenyAll {
			t.Errorf("a later document turns DenyAll into %+v, %v", policy, err)
		}
	})
}
