package registry

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	sandbox "github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
)

const tagsPath = "/v2/app/tags/list"

// pager serves a tag list in one of the ways that registries do.
type pager struct {
	count, limit int
	// link is the address of the next page, with %s for the cursor.
	link string
	// lastStatus, if set, answers a request with last=. Under 200, the parameter is ignored.
	lastStatus int
}

func (p pager) all() []string {
	tags := make([]string, p.count)
	for i := range tags {
		tags[i] = fmt.Sprintf("t%05d", i)
	}
	return tags
}

func (p pager) serve(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	switch {
	case r.URL.Path == "/v2/other/tags/list":
		_, _ = w.Write([]byte(`{"tags": ["of-another-repository"]}`))
		return
	case r.URL.Path != tagsPath:
		w.WriteHeader(http.StatusBadRequest)
		return
	case query.Has("last") && p.lastStatus > http.StatusOK:
		status(p.lastStatus, "Retry-After", "0")(w, r)
		return
	case p.lastStatus == http.StatusOK:
		query.Del("last")
	}
	tags := slices.DeleteFunc(p.all(), func(tag string) bool { return tag <= query.Get("last")+query.Get("cursor") })
	length, err := strconv.Atoi(query.Get("n"))
	if err != nil || p.limit > 0 && length > p.limit {
		length = p.limit
	}
	if len(tags) > length {
		tags = tags[:length]
		if p.link != "" {
			w.Header().Set("Link", "<"+fmt.Sprintf(p.link, tags[length-1])+`>; rel="next"`)
		}
	}
	_ = json.NewEncoder(w).Encode(map[string][]string{"tags": tags})
}

func TestOddPagingGivesTheWholeListOrAnError(t *testing.T) {
	for name, c := range map[string]struct {
		pager
		requests int
		failure  string
	}{
		"small":                    {pager: pager{count: 7}, requests: 2},
		"one tag":                  {pager: pager{count: 1}, requests: 2},
		"empty":                    {requests: 1},
		"small, last ignored":      {pager: pager{count: 7, lastStatus: 200}, requests: 2},
		"small, last refused":      {pager: pager{count: 7, lastStatus: 405}, requests: 2},
		"links":                    {pager: pager{count: 250, limit: 100, link: "?last=%s"}, requests: 3},
		"link not served":          {pager: pager{count: 250, limit: 100, link: "/x/tags/list?last=%s"}, requests: 3},
		"link with its own cursor": {pager: pager{count: 250, limit: 100, link: "/x/tags/list?cursor=%s"}},
		"link to another list":     {pager: pager{count: 250, limit: 100, link: "/v2/other/tags/list?last=%s"}},
		"link that never works":    {pager: pager{count: 250, limit: 100, link: "/tags/list/%s"}, failure: "breaks"},
		"no link":                  {pager: pager{count: 2500}},
		"no link, exactly full":    {pager: pager{count: 1000}, requests: 2},
		"no link, low limit":       {pager: pager{count: 100, limit: 7}},
		"no link, limit of one":    {pager: pager{count: 5, limit: 1}},
		"no link, limit of two":    {pager: pager{count: 5, limit: 2}},
		"last ignored, any n":      {pager: pager{count: 2345, lastStatus: 200}},
		"last ignored, limit":      {pager: pager{count: 250, limit: 100, lastStatus: 200}, failure: "cut short"},
		"last refused, limit":      {pager: pager{count: 1500, limit: 1000, lastStatus: 400}, failure: "cut short"},
		"last fails":               {pager: pager{count: 50, limit: 7, lastStatus: 503}, failure: "503"},
		"last refused, links":      {pager: pager{count: 100, limit: 100, link: "?cursor=%s", lastStatus: 405}},
	} {
		t.Run(name, func(t *testing.T) {
			registry := serve(t, sandbox.Options{})
			registry.on("/tags/list", c.serve)
			tags, err := newClient(t, Options{}).For(Keyring{}).Tags(t.Context(), registry.ref)
			if c.failure != "" {
				if err == nil || !strings.Contains(err.Error(), c.failure) {
					t.Fatalf("got %d tags and %v, want %q", len(tags), err, c.failure)
				}
				return
			}
			slices.Sort(tags)
			if err != nil || !slices.Equal(tags, c.all()) {
				t.Errorf("got %d tags of %d, and %v", len(tags), c.count, err)
			}
			got := strings.Count(fmt.Sprint(registry.Requests()), "/tags/list")
			if c.requests > 0 && got != c.requests {
				t.Errorf("%d requests, want %d", got, c.requests)
			}
		})
	}
}

// deadlines notes the deadline of each request for tags.
type deadlines struct {
	next http.RoundTripper
	seen []time.Time
}

func (d *deadlines) RoundTrip(request *http.Request) (*http.Response, error) {
	if deadline, bounded := request.Context().Deadline(); bounded && request.URL.Path == tagsPath {
		d.seen = append(d.seen, deadline)
	}
	return d.next.RoundTrip(request)
}

func TestEachPageHasItsOwnDeadline(t *testing.T) {
	registry := serve(t, sandbox.Options{})
	registry.on("/tags/list", pager{count: 5, limit: 2, link: "?last=%s"}.serve)
	client := newClient(t, Options{})
	noted := &deadlines{next: client.transports.verified}
	client.transports.verified = noted
	_, err := client.For(Keyring{}).Tags(t.Context(), registry.ref)
	if distinct := slices.Compact(noted.seen); err != nil || len(distinct) != 3 {
		t.Errorf("got %v, with the deadlines %v for three pages", err, distinct)
	}
}

func TestAPageThatStallsEndsTheList(t *testing.T) {
	registry := serve(t, sandbox.Options{})
	registry.on("/tags/list", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("last") {
			<-r.Context().Done()
			return
		}
		pager{count: 5, limit: 2}.serve(w, r)
	})
	_, err := newClient(t, Options{Timeout: 300 * time.Millisecond}).For(Keyring{}).Tags(t.Context(), registry.ref)
	wantKind(t, err, code.RegistryUnreachable, "in time")
}
