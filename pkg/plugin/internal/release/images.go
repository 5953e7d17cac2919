package release

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/image"
)

// Images each have a tag or a digest, and a repository of their own.
type Images []image.Reference

// SplitArguments tells the images among a command's arguments from the names of objects.
func SplitArguments(args []string) (images Images, names []string, _ error) {
	for _, arg := range args {
		if !strings.ContainsAny(arg, ":@") {
			names = append(names, arg)
			continue
		}
		ref, err := image.Parse(arg)
		if err != nil {
			return nil, nil, err
		}
		earlier, repeated := images.from(ref)
		switch {
		case ref.Tag == "" && ref.Digest == "":
			return nil, nil, fmt.Errorf("%s has no tag and no digest", arg)
		case !repeated:
			images = append(images, ref)
		case earlier.Tag != ref.Tag || earlier.Digest != ref.Digest:
			return nil, nil, fmt.Errorf("%s and %s are from one repository: give only one", earlier, ref)
		}
	}
	if len(images) == 0 {
		return nil, nil, errors.New("give an image to release, as REPO:TAG, REPO@DIGEST or both")
	}
	return images, names, nil
}

// RequireDigests returns an error if an image needs its registry to say what it is.
func (images Images) RequireDigests() error {
	for _, ref := range images {
		if ref.Digest == "" {
			return fmt.Errorf("--no-registry needs a digest, and %s has none", ref)
		}
	}
	return nil
}

// from returns the image that is from the repository of ref, however each spells it.
func (images Images) from(ref image.Reference) (image.Reference, bool) {
	name, fullName := path.Base(ref.Repository), ref.FullName()
	for _, candidate := range images {
		if path.Base(candidate.Repository) == name && candidate.FullName() == fullName {
			return candidate, true
		}
	}
	return image.Reference{}, false
}
