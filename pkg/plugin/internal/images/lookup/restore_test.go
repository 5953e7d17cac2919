package lookup

import (
	"strings"
	"testing"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture/fakeregistry"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
)

var digest = fakeregistry.Digest

type repository = fakeregistry.Repository

func TestWhatARollbackWrites(t *testing.T) {
	one, two, index, newIndex, platform := digest("1"), digest("2"), digest("a"), digest("b"), digest("c")
	const spelt, moving = "app:1", code.RestoredMovingTag
	for name, c := range map[string]struct {
		ran    string
		images repository
		want   string
		caveat code.Code
	}{
		"the tag has not moved":         {"app@" + one, repository{"1": one}, spelt, ""},
		"nor has that of an index":      {"app@" + platform, repository{"1": index}, spelt, ""},
		"the tag has moved":             {"app@" + one, repository{"1": two, "untagged": one}, spelt + "@" + one, ""},
		"the tag is gone":               {"app@" + one, repository{"untagged": one}, spelt + "@" + one, ""},
		"a mirror's name for it":        {"mirror/app@" + one, repository{"1": two, "0": one}, spelt + "@" + one, ""},
		"another repository's digest":   {"other@" + one, repository{"1": two}, spelt, moving},
		"a digest that has been purged": {"app@" + one, repository{"1": two}, spelt, moving},
		"one platform of an index": {"app@" + platform, repository{"1": newIndex, "0": index}, spelt + "@" + index,
			""},
		"whose index has no tag": {
			"app@" + platform, repository{"1": newIndex, "untagged": index},
			spelt + "@" + platform, code.RestoredOnePlatform,
		},
		"no registry, and the node's word": {"docker.io/library/app@" + one, repository{"down": ""}, spelt + "@" + one,
			""},
		"no registry, and another name": {"other@" + one, repository{"down": ""}, spelt, moving},
		"no pod said":                   {"", repository{"1": two}, spelt, moving},
	} {
		got := Restore(t.Context(), c.images, image.Earlier{Image: spelt, Ran: strings.Fields(c.ran)})
		if got.Image != c.want || got.Caveat != c.caveat {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
