package files

import (
	"cmp"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/manifest"
)

// relate adds to each place what the other files say of it.
func relate(all []*File) {
	included := assignNamespaces(all)
	for _, f := range all {
		if f.Parsed != nil && f.Parsed.Kustomization != nil && f.Parsed.Kustomization.IsComponent && !included.Has(f) {
			f.Parsed.Renamed = nil // It renames nothing.
			f.demote(func(place *manifest.Place) bool { return place.Doubt != "" })
		}
	}
	markRenamed(all)
	dropCoveredRenames(all)
}

// demote makes mentions of some places.
func (f *File) demote(pick func(*manifest.Place) bool) {
	f.Parsed.Places = slices.DeleteFunc(f.Parsed.Places, func(place *manifest.Place) bool {
		if !pick(place) {
			return false
		}
		f.Mentions = append(f.Mentions, manifest.Mention{Line: place.Line, Image: place.Image})
		return true
	})
}

// assignNamespaces gives each place those of the kustomizations that include its file. The outermost of each wins.
func assignNamespaces(all []*File) (included sets.Set[*File]) {
	byPath := map[string]*File{}
	for _, f := range all {
		if f.Parsed != nil {
			byPath[f.Real] = f
		}
		if f.Parsed != nil && f.Parsed.Kustomization != nil {
			byPath[filepath.Dir(f.Real)] = f
		}
	}
	parts := func(f *File) (found []*File) {
		if f.Parsed == nil || f.Parsed.Kustomization == nil {
			return nil
		}
		for _, path := range f.Parsed.Kustomization.Includes {
			if part := byPath[filepath.Join(filepath.Dir(f.Real), path)]; part != nil {
				found = append(found, part)
			}
		}
		return found
	}
	included = sets.New[*File]()
	for _, f := range all {
		included.Insert(parts(f)...)
	}
	namespaces := map[*File][]string{}
	var visit func(f *File, namespace string)
	visit = func(f *File, namespace string) {
		if f.Parsed.Kustomization != nil {
			namespace = cmp.Or(namespace, f.Parsed.Kustomization.Namespace)
		}
		if !slices.Contains(namespaces[f], namespace) {
			namespaces[f] = append(namespaces[f], namespace)
			for _, part := range parts(f) {
				visit(part, namespace)
			}
		}
	}
	for _, f := range all {
		if f.Parsed != nil && !included.Has(f) {
			visit(f, "")
		}
	}
	for f, outer := range namespaces {
		for _, place := range f.Places() {
			place.DeployIn(outer)
		}
	}
	return included
}

// markRenamed keeps a base's placeholder, such as app:1.0, from being looked up on Docker Hub.
func markRenamed(all []*File) {
	renamedBy := map[string]string{}
	for _, f := range all {
		if f.Parsed != nil {
			for _, name := range f.Parsed.Renamed {
				renamedBy[name] = f.Path
			}
		}
	}
	for _, f := range all {
		for _, place := range f.Places() {
			by, renamed := renamedBy[place.Image.Repository]
			if renamed && place.Workload.Kind != "" && place.Image.IsShort() && place.Doubt == "" {
				place.Doubt = by + " gives this image another name"
			}
		}
	}
}

// dropCoveredRenames forgets an entry that only renames an image, where another place gives that name its version.
func dropCoveredRenames(all []*File) {
	versioned := sets.New[string]()
	for _, f := range all {
		for _, place := range f.Places() {
			if !place.OnlyRenames {
				versioned.Insert(place.Image.FullName())
			}
		}
	}
	for _, f := range all {
		if f.Parsed != nil {
			f.demote(
				func(place *manifest.Place) bool { return place.OnlyRenames && versioned.Has(place.Image.FullName()) },
			)
		}
	}
}
