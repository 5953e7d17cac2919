package image

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Given are the images on a command line. Each has a tag or a digest, and a repository of its own.
type Given []Reference

// SplitArguments tells the images among a command's arguments from the names of objects.
func SplitArguments(args []string) (_ Given, names []string, _ error) {
	var images []string
	for _, arg := range args {
		if strings.ContainsAny(arg, ":@") {
			images = append(images, arg)
		} else {
			names = append(names, arg)
		}
	}
	if len(images) == 0 {
		return nil, nil, errors.New("give an image to release, as REPO:TAG, REPO@DIGEST or both")
	}
	given, err := ParseGiven(images)
	return given, names, err
}

// ParseGiven reads images from a command line, and keeps each once.
func ParseGiven(texts []string) (images Given, _ error) {
	for _, text := range texts {
		ref, err := Parse(text)
		if err != nil {
			return nil, err
		}
		earlier, repeated := images.From(ref)
		switch {
		case ref.Tag == "" && ref.Digest == "":
			return nil, fmt.Errorf("%s has no tag and no digest", text)
		case !repeated:
			images = append(images, ref)
		case earlier.Tag != ref.Tag || earlier.Digest != ref.Digest:
			return nil, fmt.Errorf("%s and %s are from one repository: give only one", earlier, ref)
		}
	}
	return images, nil
}

// RequireDigests returns an error if an image needs its registry to say what it is.
func (images Given) RequireDigests() error {
	for _, ref := range images {
		if ref.Digest == "" {
			return fmt.Errorf("--no-registry needs a digest, and %s has none", ref)
		}
	}
	return nil
}

// From returns the image that is from the repository of ref, however each spells it.
func (images Given) From(ref Reference) (Reference, bool) {
	name, fullName := path.Base(ref.Repository), ref.FullName()
	for _, candidate := range images {
		if path.Base(candidate.Repository) == name && candidate.FullName() == fullName {
			return candidate, true
		}
	}
	return Reference{}, false
}

// Nearest returns the one of some full names that a mistyped repository was most likely meant to be.
func (r Reference) Nearest(fullNames []string) string {
	wanted, distance := r.FullName(), levenshtein.ComputeDistance
	// A wrong host or path is as likely as a slip in the name, so the name counts first.
	return slices.MinFunc(slices.Sorted(slices.Values(fullNames)), func(a, b string) int {
		return cmp.Or(distance(path.Base(a), path.Base(wanted))-distance(path.Base(b), path.Base(wanted)),
			distance(a, wanted)-distance(b, wanted))
	})
}
