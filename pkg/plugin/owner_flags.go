package plugin

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/owner"
)

// ownerFlags select by the marks that a deployment tool leaves on its objects.
type ownerFlags struct{ helm, flux, argo string }

func (f *ownerFlags) addTo(flags *pflag.FlagSet) {
	flags.StringVar(&f.helm, "helm-release", "", "Select what the Helm release of this `NAME` has deployed")
	flags.StringVar(&f.flux, "flux", "",
		"Select what Flux has deployed for this `KIND/NAME`, such as kustomization/apps or helmrelease/shop")
	flags.StringVar(&f.argo, "argocd-app", "", "Select what the Argo CD application of this `NAME` has deployed")
}

// fluxKinds has the names that the flux command takes.
var fluxKinds = map[string]owner.Kind{
	"kustomization": owner.FluxKustomization, "kustomizations": owner.FluxKustomization, "ks": owner.FluxKustomization,
	"helmrelease": owner.FluxHelmRelease, "helmreleases": owner.FluxHelmRelease, "hr": owner.FluxHelmRelease,
}

// toOwner returns the zero Owner if none was given.
func (f *ownerFlags) toOwner() (owner.Owner, error) {
	given := slices.DeleteFunc([]string{f.helm, f.flux, f.argo}, func(value string) bool { return value == "" })
	switch {
	case len(given) > 1:
		return owner.Owner{}, errors.New("give only one of --helm-release, --flux and --argocd-app")
	case f.helm != "":
		return parseOwner("--helm-release", owner.HelmRelease, f.helm)
	case f.argo != "":
		return parseOwner("--argocd-app", owner.ArgoApplication, f.argo)
	case f.flux == "":
		return owner.Owner{}, nil
	}
	word, name, _ := strings.Cut(f.flux, "/")
	kind, known := fluxKinds[strings.ToLower(word)]
	if !known || name == "" {
		return owner.Owner{}, fmt.Errorf("--flux must be kustomization/NAME or helmrelease/NAME, not %q", f.flux)
	}
	return parseOwner("--flux", kind, name)
}

func parseOwner(flag string, kind owner.Kind, text string) (owner.Owner, error) {
	switch parts := strings.Split(text, "/"); {
	case len(parts) > 2 || slices.Contains(parts, ""):
		return owner.Owner{}, fmt.Errorf("%s: %q is neither NAME nor NAMESPACE/NAME", flag, text)
	case len(parts) == 2:
		return owner.Owner{Kind: kind, Namespace: parts[0], Name: parts[1]}, nil
	default:
		return owner.Owner{Kind: kind, Name: text}, nil
	}
}
