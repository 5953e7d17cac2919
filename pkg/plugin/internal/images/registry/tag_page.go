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
)

// maxTagPageBytes holds maxTags of the longest kind.
const maxTagPageBytes = 16 << 20

var errForeignPage = limitError("its tag list continues on another host")

// tagPage is one reply to a request for tags.
type tagPage struct {
	tags []string
	// next is where the reply's Link header leads, if it has one.
	next *url.URL
}

func (r repositoryClient) tagsAddress(query string) *url.URL {
	return &url.URL{
		Scheme:   "https",
		Host:     r.repository.RegistryStr(),
		Path:     "/v2/" + r.repository.RepositoryStr() + "/tags/list",
		RawQuery: query,
	}
}

// readTagPage has the whole timeout for one page.
func (r repositoryClient) readTagPage(ctx context.Context, address *url.URL) (tagPage, error) {
	ctx, cancel := r.withLimits(ctx, maxTagPageBytes, errTooManyTags)
	defer cancel()
	loggedIn, err := r.login(ctx)
	if err != nil {
		return tagPage{}, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return tagPage{}, err
	}
	reply, err := (&http.Client{Transport: loggedIn}).Do(request)
	if err != nil {
		return tagPage{}, err
	}
	defer func() { _ = reply.Body.Close() }()
	if err := transport.CheckError(reply, http.StatusOK); err != nil {
		return tagPage{}, err
	}
	var body struct {
		Tags []string `json:"tags"`
	}
	if err := json.NewDecoder(reply.Body).Decode(&body); err != nil {
		return tagPage{}, fmt.Errorf("reading the tag list: %w", err)
	}
	r.client.answered.Store(r.repository.RegistryStr(), true)
	next, err := nextPage(address, reply.Header)
	return tagPage{tags: body.Tags, next: next}, err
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
