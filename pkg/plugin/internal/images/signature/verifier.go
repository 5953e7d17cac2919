package signature

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"iter"
	"strings"
	"sync"

	"github.com/sigstore/sigstore-go/pkg/bundle"
	"github.com/sigstore/sigstore-go/pkg/verify"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
)

var (
	// ErrUnsigned means that the registry has no signature of the image.
	ErrUnsigned = errors.New("it is not signed")
	// ErrWronglySigned means that it has some, and that none is good. Any other error means that this is not known.
	ErrWronglySigned = errors.New("none of its signatures is good")
)

// Verifier checks images against the signers that the user trusts.
type Verifier struct {
	signers []signer
	// passed holds the images that need no second check.
	passed sync.Map
}

// found is one signature, in either format, as sigstore-go takes it.
type found struct {
	bundle *bundle.Bundle
	// payload is what a signature in the older format signs. One in the newer signs the image's digest.
	payload []byte
	// flaw says why it cannot be a signature of the image, whoever made it.
	flaw error
}

// Verify returns nil only if a trusted signer has signed ref's very digest.
func (v *Verifier) Verify(ctx context.Context, content lookup.Content, ref image.Reference) error {
	ref.Tag = ""
	if _, passed := v.passed.Load(ref); passed {
		return nil
	}
	var unread, flaw error
	for _, signatures := range []iter.Seq2[found, error]{
		taggedSignatures(ctx, content, ref, v.signers[0].keyless), referringSignatures(ctx, content, ref),
	} {
		for signature, err := range signatures {
			if err == nil && signature.flaw == nil {
				signature.flaw, err = v.check(ctx, signature, ref.Digest)
			}
			if err == nil && signature.flaw == nil {
				v.passed.Store(ref, true)
				return nil
			}
			unread, flaw = cmp.Or(unread, err), cmp.Or(flaw, signature.flaw)
		}
	}
	if unread == nil && flaw != nil {
		return fmt.Errorf("%w: %w", ErrWronglySigned, flaw)
	}
	return cmp.Or(unread, ErrUnsigned)
}

// check returns the flaw of a signature, or an error if that cannot be told.
func (v *Verifier) check(ctx context.Context, signature found, digest string) (flaw, err error) {
	algorithm, digits, _ := strings.Cut(digest, ":")
	sum, err := hex.DecodeString(digits)
	if err != nil {
		return nil, err
	}
	for _, s := range v.signers {
		verifier, err := s.verifier(ctx)
		if err != nil {
			return nil, err
		}
		artifact := verify.WithArtifactDigest(algorithm, sum)
		if signature.payload != nil {
			artifact = verify.WithArtifact(bytes.NewReader(signature.payload))
		}
		_, flaw = verifier.Verify(signature.bundle, verify.NewPolicy(artifact, s.policy))
		if flaw == nil {
			break
		}
	}
	return flaw, nil
}

// maxSignatures bounds what a registry can have fetched for one image, in each format.
const maxSignatures = 100

var errTooMany = fmt.Errorf("more than %d things are attached to it", maxSignatures)
