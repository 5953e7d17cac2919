package bump

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// warnOfMentions tells where an image of the run is named and stays as it is.
func warnOfMentions(files []*file, source Source) (findings []reconcile.Finding) {
	concerned := sets.New[string]()
	if given, isGiven := source.(Given); isGiven {
		for _, ref := range given.Images {
			concerned.Insert(ref.FullName())
		}
	}
	for _, place := range placesOf(files) {
		if source.concerns(place) && place.Image.Repository != "" {
			concerned.Insert(place.Image.FullName())
		}
	}
	places := map[string][]string{}
	for _, f := range files {
		for _, mention := range f.Mentions {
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
