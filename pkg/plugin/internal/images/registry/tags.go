package registry

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
)

const (
	tagsPerPage = 1000
	maxTags     = 100_000
	// maxTagPages allows for maxTags at the 50 a page that some registries give.
	maxTagPages = 2_100
	// maxPagesWithoutNewTag is how many pages in a row may bring no new tag.
	maxPagesWithoutNewTag = 20
)

// usualPageLimits are the lengths at which a lone page is more likely cut short than whole.
var usualPageLimits = []int{50, 100, 200, 250, 500, 1000, 2000, 5000, 10_000}

var (
	errTooManyTags  = limitError("it has more than 100,000 tags")
	errEndlessPages = limitError("its tag list never ends")
)

// Tags returns every tag of ref's repository.
func (s Session) Tags(ctx context.Context, ref image.Reference) ([]string, error) {
	repository := image.Reference{Repository: ref.Repository}
	return withCredentials(ctx, s, repository, func(r repositoryClient) ([]string, error) {
		return s.client.tags.Do(r.request(""), func() ([]string, error) {
			list := tagList{repositoryClient: r, tags: sets.New[string]()}
			if err := list.read(ctx); err != nil {
				return nil, err
			}
			return list.tags.UnsortedList(), nil
		})
	})
}

// tagList follows the pages itself: remote.List has no limits, takes a page without a link for the last,
// and rejects the links of an HTTPS registry on a private address, which it assumes to speak HTTP.
type tagList struct {
	repositoryClient
	tags sets.Set[string]
	// longest is the length of the longest page before the current one.
	longest int
	// sendsLinks is whether any page has had a link to the next.
	sendsLinks bool
}

func (l *tagList) read(ctx context.Context) error {
	page, err := l.firstPage(ctx, tagsPerPage)
	withoutNewTag := 0
	for pages := 1; err == nil && (len(page.tags) > 0 || page.next != nil); pages++ {
		withoutNewTag++
		if !l.tags.HasAll(page.tags...) {
			withoutNewTag = 0
		}
		l.tags.Insert(page.tags...)
		if l.tags.Len() > maxTags {
			return errTooManyTags
		}
		if pages == maxTagPages || withoutNewTag == maxPagesWithoutNewTag {
			return errEndlessPages
		}
		length := len(page.tags)
		if page.next != nil {
			l.sendsLinks = true
			page, err = l.follow(ctx, page.next)
		} else {
			page, err = l.askOn(ctx, page.tags)
		}
		l.longest = max(l.longest, length)
	}
	return err
}

func (l *tagList) firstPage(ctx context.Context, length int) (tagPage, error) {
	return l.readTagPage(ctx, l.tagsAddress("n="+strconv.Itoa(length)))
}

// follow reads the page that a link leads to. Behind a proxy, a link's path can be one that is
// not served, or another repository's, so the standard cursor is always sent to the path that we know.
func (l *tagList) follow(ctx context.Context, link *url.URL) (tagPage, error) {
	ours := l.tagsAddress(link.RawQuery)
	if link.Query().Has("last") {
		link = ours
	}
	page, err := l.readTagPage(ctx, link)
	if err != nil && link.Path != ours.Path && link.RawQuery != "" {
		page, err = l.readTagPage(ctx, ours)
	}
	if isRefusal(err) {
		return tagPage{}, limitError(fmt.Sprintf(
			"its tag list breaks off after %d tags, as the link to the next page does not work", l.tags.Len()))
	}
	return page, err
}

// askOn returns what follows a page that has no link, which is an empty page if that was the last.
// It asks for what follows the last tag but one, so that a registry which understands has something to show for it.
func (l *tagList) askOn(ctx context.Context, previous []string) (tagPage, error) {
	if l.sendsLinks && len(previous) < l.longest {
		return tagPage{}, nil
	}
	query := url.Values{"n": {strconv.Itoa(tagsPerPage)}, "last": {previous[max(len(previous)-2, 0)]}}
	page, err := l.readTagPage(ctx, l.tagsAddress(query.Encode()))
	if err != nil && !isRefusal(err) {
		return tagPage{}, err
	}
	if !l.tags.HasAll(page.tags...) {
		return page, nil
	}
	understood := len(page.tags) > 0 && len(page.tags) < len(previous)
	full := len(previous) >= l.longest && len(previous) > 2
	if l.longest == 0 {
		full = slices.Contains(usualPageLimits, len(previous))
	}
	if understood || !full || l.sendsLinks {
		return tagPage{}, nil
	}
	return tagPage{}, l.readWithoutCursor(ctx)
}

// readWithoutCursor settles a list that ends on a full page, where the registry ignores or refuses last=.
func (l *tagList) readWithoutCursor(ctx context.Context) error {
	one, err := l.firstPage(ctx, 1)
	if err != nil && !isRefusal(err) {
		return err
	}
	if one.next != nil {
		return nil // It links to a next page when there is one, so there was none.
	}
	all, err := l.firstPage(ctx, maxTags+1)
	if err != nil && !isRefusal(err) {
		return err
	}
	if len(all.tags) > maxTags {
		return errTooManyTags
	}
	if len(all.tags) <= l.tags.Len() || all.next != nil || slices.Contains(usualPageLimits, len(all.tags)) {
		return limitError(fmt.Sprintf(
			"its tag list may be cut short at %d tags, and the registry gives no way to ask for more", l.tags.Len()))
	}
	l.tags.Insert(all.tags...)
	return nil
}

// isRefusal tells a request that the registry will not serve from one that it could not serve just now.
func isRefusal(err error) bool {
	reply, answered := errors.AsType[*transport.Error](err)
	if !answered {
		return false
	}
	return slices.Contains([]int{
		http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed,
		http.StatusUnprocessableEntity, http.StatusNotImplemented,
	}, reply.StatusCode)
}
