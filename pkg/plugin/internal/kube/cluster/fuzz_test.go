package cluster

import (
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/cli-runtime/pkg/genericclioptions"
)

func FuzzSelectionArguments(f *testing.F) {
	for _, line := range []string{"deploy/web sts/db", "deploy,cj a b", "deploy/web db", "deploy/a/b", "/", ", a"} {
		f.Add(line, "")
	}
	f.Add("deployments.v1.apps", "app in (web),!canary")
	// A server that serves no types leaves those that need no discovery.
	server := httptest.NewServer(http.NotFoundHandler())
	f.Cleanup(server.Close)
	flags := genericclioptions.NewConfigFlags(true)
	*flags.APIServer, *flags.CacheDir, *flags.KubeConfig = server.URL, f.TempDir(), os.DevNull
	client := &Client{flags: flags.WithDiscoveryQPS(-1), Namespace: "shop"}
	f.Fuzz(func(t *testing.T, line, selector string) {
		s := Selection{Args: strings.Split(line, " "), Selector: selector}
		if s.Validate() != nil {
			return
		}
		if s.Searches() {
			if _, err := labels.Parse(selector); err != nil || len(s.Args) > 1 || HasType(line) {
				t.Errorf("%q was accepted with the selector %q", line, selector)
			}
			return
		}
		stubs, err := client.namedStubs(s.Args)
		if err != nil && len(stubs) > 0 || err == nil && len(stubs) < len(s.Args)-1 {
			t.Fatalf("%q gave %d objects, %v", line, len(stubs), err)
		}
		for _, stub := range stubs {
			names := func(arg string) bool { return strings.HasSuffix("/"+arg, "/"+stub.GetName()) }
			if HasType(stub.GetName()) || stub.GetNamespace() != "shop" || !slices.ContainsFunc(s.Args, names) {
				t.Errorf("%q selects %s", line, stub.Ref())
			}
		}
	})
}
