package lookup

import (
	"testing"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
)

func TestATagNamesOneImageForTheWholeRun(t *testing.T) {
	var first firstAnswers
	ask := func(repositoryName string, held repository) (string, error) {
		manifest, err := settled{Registry: held, first: &first}.
			Manifest(t.Context(), image.Reference{Repository: repositoryName, Tag: "1"})
		return manifest.Digest, err
	}
	if got, err := ask("app", repository{"1": digest("1")}); got != digest("1") || err != nil {
		t.Errorf("the first to ask got %s, %v", got, err)
	}
	moved := repository{"1": digest("2"), "untagged": digest("1")}
	if got, err := ask("docker.io/library/app", moved); got != digest("1") || err != nil {
		t.Errorf("after the tag has moved: %s, %v", got, err)
	}
	if got, err := ask("app", repository{"down": ""}); err == nil {
		t.Errorf("one that cannot ask was told %s", got)
	}
}
