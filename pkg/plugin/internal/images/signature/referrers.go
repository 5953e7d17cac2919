package signature

import (
	"context"
	"iter"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/sigstore/sigstore-go/pkg/bundle"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
)

const (
	bundleTypePrefix = "application/vnd.dev.sigstore.bundle"
	// emptyType is what a fallback index may give as the type of any artifact.
	emptyType = "application/vnd.oci.empty.v1+json"
	// signPredicate sets a signature apart from an attestation, which has the same form.
	signPredicate = "https://sigstore.dev/cosign/sign/v1"
)

// referringSignatures yields the bundles that refer to an image, as cosign 3 stores them.
func referringSignatures(ctx context.Context, content lookup.Content, ref image.Reference) iter.Seq2[found, error] {
	return func(yield func(found, error) bool) {
		referrers, err := content.Referrers(ctx, ref)
		referrers = slices.DeleteFunc(slices.Clone(referrers), func(referrer v1.Descriptor) bool {
			kind := referrer.ArtifactType
			return kind != "" && kind != emptyType && !strings.HasPrefix(kind, bundleTypePrefix)
		})
		if len(referrers) > maxSignatures {
			referrers, err = referrers[:maxSignatures], errTooMany
		}
		for _, referrer := range referrers {
			signature, isSignature, err := readBundle(ctx, content, ref.Repository, referrer)
			if (isSignature || err != nil) && !yield(signature, err) {
				return
			}
		}
		if err != nil {
			yield(found{}, err)
		}
	}
}

func readBundle(
	ctx context.Context, content lookup.Content, repository string, referrer v1.Descriptor,
) (_ found, isSignature bool, _ error) {
	manifest, err := content.Document(ctx, image.Reference{Repository: repository, Digest: referrer.Digest.String()})
	if lookup.IsUnknown(err) {
		return found{}, false, nil // A fallback index outlives the signatures that are deleted.
	}
	if err != nil || len(manifest.Layers) == 0 {
		return found{}, false, err
	}
	layer := manifest.Layers[0]
	if !strings.HasPrefix(string(layer.MediaType), bundleTypePrefix) {
		return found{}, false, nil
	}
	text, err := content.Blob(ctx, image.Reference{Repository: repository, Digest: layer.Digest.String()})
	if err != nil {
		return found{}, false, err
	}
	signature := found{bundle: &bundle.Bundle{}}
	signature.flaw = signature.bundle.UnmarshalJSON(text)
	if signature.flaw != nil {
		return signature, true, nil
	}
	return signature, hasSignPredicate(signature.bundle), nil
}

// hasSignPredicate reads the very statement whose signature is checked afterwards.
func hasSignPredicate(b *bundle.Bundle) bool {
	envelope, err := b.Envelope()
	if err != nil {
		return false
	}
	statement, err := envelope.Statement()
	return err == nil && statement.GetPredicateType() == signPredicate
}
