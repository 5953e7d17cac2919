package registry

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/image"
)

const (
	maxTags = 100_000
	// maxTagPages allows for maxTags at the 50 a page that some registries give.
	maxTagPages = 2_100
	// maxPagesWithoutNewTag is how many pages in a row may bring no new tag.
	maxPagesWithoutNewTag = 20
	// maxTagPageBytes holds maxTags of the longest kind.
	maxTagPageBytes = 16 << 20
)

var (
	errTooManyTags  = limitError("it has more than 100,000 tags")
	errEndlessPages = limitError("its tag list never ends")
	errForeignPage  = limitError("its tag list continues on another host")
)

// Tags returns every tag of ref's repository.
func (s Session) Tags(ctx context.Context, ref image.Reference) ([]string, error) {
	return withCredentials(ctx, s, image.Reference{
		Repository: ref.Repository,
	}, func(r repositoryClient) ([]string, error) {
		return s.client.tags.Do(r.request(""), func() ([]string, error) { return r.listTags(ctx) })
	})
}

// listTags follows the pages itself: remote.List has no limits, and rejects the
// links of an HTTPS registry on a private address, which it assumes to speak HTTP.
func (r repositoryClient) listTags(ctx context.Context) ([]string, error) {
	ctx, cancel := r.withLimits(ctx, maxTagPageBytes, errTooManyTags)
	defer cancel()
	tags := sets.New[string]()
	next := &url.URL{
		Scheme:   "https",
		Host:     r.repository.RegistryStr(),
		Path:     "/v2/" + r.repository.RepositoryStr() + "/tags/list",
		RawQuery: "n=1000",
	}
	withoutNewTag := 0
	for pages := 0; next != nil; pages++ {
		if pages == maxTagPages || withoutNewTag == maxPagesWithoutNewTag {
			return nil, errEndlessPages
		}
		page, following, err := r.tagPage(ctx, next)
		if err != nil {
			return nil, err
		}
		known := tags.Len()
		tags.Insert(page...)
		if tags.Len() > maxTags {
			return nil, errTooManyTags
		}
		if tags.Len() > known {
			withoutNewTag = 0
		} else {
			withoutNewTag++
		}
		next = following
	}
	return tags.UnsortedList(), nil
}

func (r repositoryClient) tagPage(ctx context.Context, address *url.URL) (tags []string, next *url.URL, err error) {
	loggedIn, err := r.login(ctx)
	if err != nil {
		return nil, nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, nil, err
	}
	reply, err := (&http.Client{Transport: loggedIn}).Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = reply.Body.Close() }()
	if err := transport.CheckError(reply, http.StatusOK); err != nil {
		return nil, nil, err
	}
	var page struct {
		Tags []string `json:"tags"`
	}
	if err := json.NewDecoder(reply.Body).Decode(&page); err != nil {
		return nil, nil, fmt.Errorf("reading the tag list: %w", err)
	}
	next, err = nextPage(address, reply.Header)
	return page.Tags, next, err
}

var nextLink = regexp.MustCompile(`(?i)<([^>]+)>[^,]*;\s*rel="?next\b`)

func nextPage(current *url.URL, header http.Header) (*url.URL, error) {
	link := nextLink.FindStringSubmatch(strings.Join(header.Values("Link"), ","))
	if link == nil {
		return nil, nil
	}
	next, err := current.Parse(link[1])
	if err != nil || next.Host != current.Host {
		return nil, errForeignPage
	}
	return next, nil
}
