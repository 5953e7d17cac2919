package bump

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/manifest"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// markRenamed keeps a base's placeholder, such as app:1.0, from being looked up on Docker Hub.
func markRenamed(files []*file) {
	renamedBy := map[string]string{}
	for _, f := range files {
		if f.parsed != nil {
			for _, name := range f.parsed.Renamed {
				renamedBy[name] = f.Path
			}
		}
	}
	for _, place := range placesOf(files) {
		by, renamed := renamedBy[place.Image.Repository]
		if renamed && place.Workload.Kind != "" && place.Image.IsShort() && place.Doubt == "" {
			place.Doubt = by + " gives this image another name"
		}
	}
}

func placesOf(files []*file) (places []*manifest.Place) {
	for _, f := range files {
		if f.parsed != nil {
			places = append(places, f.parsed.Places...)
		}
	}
	return places
}

// dropCoveredRenames forgets an entry that only renames an image, where another place gives that name its version.
// It is then a mention like any other.
func dropCoveredRenames(files []*file) {
	versioned := sets.New[string]()
	for _, place := range placesOf(files) {
		if !place.OnlyRenames {
			versioned.Insert(place.Image.FullName())
		}
	}
	for _, f := range files {
		if f.parsed == nil {
			continue
		}
		f.parsed.Places = slices.DeleteFunc(f.parsed.Places, func(place *manifest.Place) bool {
			covered := place.OnlyRenames && versioned.Has(place.Image.FullName())
			if covered {
				f.mentions = append(f.mentions, manifest.Mention{Line: place.Line, Image: place.Image})
			}
			return covered
		})
	}
}

// warnOfMentions tells where an image of the run is named and stays as it is.
func warnOfMentions(files []*file, source Source) (findings []reconcile.Finding) {
	concerned := sets.New[string]()
	if given, isGiven := source.(Given); isGiven {
		for _, ref := range given.Images {
			concerned.Insert(ref.FullName())
		}
	}
	for _, place := range placesOf(files) {
		if source.concerns(place) {
			concerned.Insert(place.Image.FullName())
		}
	}
	places := map[string][]string{}
	for _, f := range files {
		for _, mention := range f.mentions {
			if name := mention.Image.Repository; concerned.Has(mention.Image.FullName()) {
				places[name] = append(places[name], fmt.Sprintf("%s:%d", f.Path, mention.Line))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(places)) {
		findings = append(findings, reconcile.Warning(code.UnclearPlace, cluster.Ref{},
			"%s is also named where bump cannot change it: %s", name, reconcile.Some(places[name])))
	}
	return findings
}
