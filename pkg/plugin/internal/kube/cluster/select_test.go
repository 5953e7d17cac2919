package cluster_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/proxy"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture/live"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

func TestMain(m *testing.M) {
	fixture.FixRandomness()
	// No fuzz target needs an API server, and each worker would start its own.
	if flag.Lookup("test.fuzz").Value.String() != "" && flag.Lookup("test.run").Value.String() == "^$" {
		m.Run()
		return
	}
	live.Main(m)
}

func namesOf(objects []cluster.Object) (names []string) {
	for _, object := range objects {
		names = append(names, object.GetName())
	}
	return names
}

func TestNamedTargetsAreReadSideBySideAndFailAlone(t *testing.T) {
	n := live.NewNamespace(t, live.ConfigMap("a", ""), live.ConfigMap("b", ""))
	// Neither read is answered until both have arrived.
	var arrived sync.WaitGroup
	arrived.Add(2)
	n.Inject(proxy.Before(func() {
		arrived.Done()
		arrived.Wait()
	}), "/configmaps/[ab]\\?", 2)
	selected, err := n.Client.Select(t.Context(), cluster.Selection{
		Args: []string{"cm/b", "cm/missing", "cm/a", "cm/b"},
	})
	live.Must(t, err)
	var got []string
	for _, target := range selected.Targets {
		got = append(got,
			fmt.Sprint(target.GetName(), " ", target.GetUID() != "", " ", apierrors.IsNotFound(target.Err)))
	}
	if want := []string{"b true false", "missing false true", "a true false"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMalformedArguments(t *testing.T) {
	n := live.NewNamespace(t)
	for _, args := range []string{"deploy/a b", "deploy deploy/a", "deploy/", "/a", "deploy/a/b", "deploy,sts/a"} {
		_, err := n.Client.Select(t.Context(), cluster.Selection{Args: strings.Fields(args)})
		if err == nil || !strings.Contains(err.Error(), "TYPE/NAME") {
			t.Errorf("%s: got %v", args, err)
		}
	}
}

func TestTypesAreSpeltAsForKubectl(t *testing.T) {
	n := live.NewNamespace(t)
	for _, spelling := range []string{
		"deploy",
		"Deployment",
		"deployments.apps",
		"deployments.v1.apps",
		"Deployment.v1.apps",
	} {
		selected, err := n.Client.Select(t.Context(), cluster.Selection{Args: []string{spelling + "/web"}})
		if err != nil || selected.Targets[0].Resource != cluster.Deployments.Resource {
			t.Errorf("%s: got %v, %v", spelling, selected, err)
		}
	}
	queries, err := n.Client.ListQueries(t.Context(), cluster.Selection{Args: []string{"all"}, All: true})
	isServices := func(query cluster.Query) bool { return query.Resource == cluster.Services.Resource }
	if err != nil || !slices.ContainsFunc(queries, isServices) {
		t.Errorf("the category all: got %v, %v", queries, err)
	}
}

func TestCancellingEndsABuildersRequest(t *testing.T) {
	n := live.NewNamespace(t)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan struct{})
	n.Inject(func(_ http.ResponseWriter, request *http.Request, _ http.Handler) {
		cancel()
		<-request.Context().Done()
		close(ended)
	}, "/deployments", 1)
	_, err := n.Client.Select(ctx, cluster.Selection{Args: []string{"deploy"}, All: true})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	<-ended
}

func TestListsStartOverWhenAPageExpires(t *testing.T) {
	const count = 501
	var manifests []string
	for i := range count {
		manifests = append(manifests, live.ConfigMap(fmt.Sprint("c", i), ""))
	}
	n := live.NewNamespace(t, manifests...)
	for name, list := range map[string]func() (int, error){
		"targets": func() (int, error) {
			selection := cluster.Selection{All: true, DefaultTypes: []cluster.Type{live.ConfigMaps}}
			selected, err := n.Client.Select(t.Context(), selection)
			return len(selected.Targets), err
		},
		"related objects": func() (int, error) {
			objects, err := n.Client.NewReader(nil).List(t.Context(), live.ConfigMaps.Stub(n.Name, "").Query())
			return len(objects), err
		},
	} {
		n.Proxy.Reset()
		n.Proxy.Inject(proxy.Rule{
			Fault: proxy.Status(http.StatusGone),
			Match: regexp.MustCompile("continue="),
			Times: 1,
		})
		got, err := list()
		first, later := n.Requests(`/configmaps\?limit=500&`), n.Requests("/configmaps.*continue=.*limit=2000&")
		if got != count || err != nil || len(first) != 2 || len(later) != 2 {
			t.Errorf("%s: got %d, %v, from %q", name, got, err, n.Requests("/configmaps"))
		}
	}
}

func TestOnlyAListPassesForOne(t *testing.T) {
	n := live.NewNamespace(t)
	selection := cluster.Selection{All: true, DefaultTypes: []cluster.Type{live.ConfigMaps}}
	for reply, items := range map[string]int{
		`{"apiVersion": "v1", "kind": "Status", "status": "Success"}`: 0,
		`{"message": "sign in"}`: 0,
		`<html></html>`:          0,
		`{"apiVersion": "v1", "kind": "Heap", "items": [{"apiVersion": "v1", "kind": "ConfigMap"}]}`: 1,
	} {
		n.Proxy.Reset()
		n.Inject(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprint(w, reply)
		}, "/configmaps", -1)
		selected, err := n.Client.Select(t.Context(), selection)
		live.Must(t, err)
		if len(selected.Targets) != 1 || (selected.Targets[0].Err == nil) != (items == 1) {
			t.Errorf("%s: got %+v", reply, selected.Targets)
		}
	}
}
