package cluster_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/proxy"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture/live"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

func appQuery(n *live.Namespace, app string) cluster.Query {
	selector := labels.SelectorFromSet(labels.Set{"app": app})
	return cluster.Query{Resource: live.ConfigMaps.Resource, Namespace: n.Name, Labels: selector}
}

func cacheOptions(queries ...cluster.Query) cluster.CacheOptions {
	return cluster.CacheOptions{
		Scope:          cluster.ScopeOf(queries),
		FirstListWait:  time.Minute,
		MaxRelistPause: time.Second,
	}
}

// changesOf describes each change that a cache sees of query.
func changesOf(cache *cluster.Cache, query cluster.Query) <-chan string {
	changes := make(chan string, 100)
	cache.Subscribe(query, func(before, after cluster.Object) {
		switch {
		case !after.Exists():
			changes <- "deleted " + before.GetName()
		case !before.Exists():
			changes <- "created " + after.GetName()
		}
	})
	return changes
}

func TestCacheFollowsChanges(t *testing.T) {
	for name, faults := range map[string]string{"by watch": "^$", "by polling": "watch=true"} {
		t.Run(name, func(t *testing.T) {
			n := live.NewNamespace(t, live.ConfigMap("a1", "app: a"), live.ConfigMap("b1", "app: b"))
			n.Inject(proxy.Status(http.StatusForbidden), faults, -1)
			a, b := appQuery(n, "a"), appQuery(n, "b")
			cache := n.Client.NewCache(t.Context(), cacheOptions(a, b))
			changes := changesOf(cache, a)
			expect := func(query cluster.Query, want ...string) {
				t.Helper()
				if got, err := cache.List(t.Context(), query); err != nil || !slices.Equal(namesOf(got), want) {
					t.Fatalf("got %v, %v; want %v", namesOf(got), err, want)
				}
			}
			expect(a, "a1")
			expect(b, "b1")
			n.Load(live.ConfigMap("b2", "app: b"))
			n.Load(live.ConfigMap("a2", "app: a"))
			created := <-changes
			live.Must(t, n.Sandbox.Client.CoreV1().ConfigMaps(n.Name).Delete(t.Context(), "a1", metav1.DeleteOptions{}))
			if deleted := <-changes; created != "created a2" || deleted != "deleted a1" {
				t.Errorf("heard %q and %q", created, deleted)
			}
			expect(a, "a2")
			expect(b, "b1", "b2")
			for _, request := range n.Requests(".") {
				if !strings.Contains(request, "labelSelector=app in (a,b)") {
					t.Errorf("the queries did not share the request %q", request)
				}
			}
		})
	}
}

func TestCacheNarrowsToWhatIsAllowed(t *testing.T) {
	var manifests []string
	for i := range 9 {
		manifests = append(manifests, live.ConfigMap(fmt.Sprint("c", i), ""))
	}
	n := live.NewNamespace(t, manifests...)
	var queries []cluster.Query
	for i := range manifests {
		queries = append(queries, live.ConfigMaps.Stub(n.Name, fmt.Sprint("c", i)).Query())
	}
	n.Inject(proxy.Status(http.StatusForbidden), `/configmaps(\?|/c1)`, -1)
	cache := n.Client.NewCache(t.Context(), cacheOptions(queries...))
	if got, err := cache.List(t.Context(), queries[0]); err != nil || !slices.Equal(namesOf(got), []string{"c0"}) {
		t.Errorf("with only get: %v, %v", namesOf(got), err)
	}
	if _, err := cache.List(t.Context(), queries[1]); !apierrors.IsForbidden(err) {
		t.Errorf("without get: %v", err)
	}
}

func TestCacheSaysWhenItsWatchBreaks(t *testing.T) {
	n := live.NewNamespace(t, live.ConfigMap("a1", "app: a"))
	query, reports := appQuery(n, "a"), make(chan error, 100)
	options := cacheOptions(query)
	options.OnWatch = func(_ cluster.Query, err error) { reports <- err }
	cache := n.Client.NewCache(t.Context(), options)
	_, err := cache.List(t.Context(), query)
	live.Must(t, err)
	live.Must(t, <-reports)

	n.Inject(proxy.Status(http.StatusForbidden), "/configmaps", -1)
	n.Proxy.DropWatches()
	if watchErr, listErr := <-reports, <-reports; !apierrors.IsForbidden(watchErr) || !apierrors.IsForbidden(listErr) {
		t.Errorf("heard %v and %v", watchErr, listErr)
	}
	if got, err := cache.List(t.Context(), query); err != nil || len(got) != 1 {
		t.Errorf("the last known state is %v, %v", got, err)
	}
}

func TestAReaderThroughACacheNeverWatchesPods(t *testing.T) {
	n := live.NewNamespace(t, live.ConfigMap("a1", "app: a"))
	cache := n.Client.NewCache(t.Context(), cacheOptions())
	pods := appQuery(n, "a")
	pods.Resource = cluster.Pods.Resource
	for range 2 {
		for _, query := range []cluster.Query{appQuery(n, "a"), pods} {
			_, err := cache.NewReader(nil).List(t.Context(), query)
			live.Must(t, err)
		}
	}
	if len(n.Requests("/configmaps.*limit")) != 1 || len(n.Requests("/pods")) != 2 ||
		len(n.Requests("/pods.*app=a")) != 2 {
		t.Errorf("got %q", n.Requests("."))
	}
}
