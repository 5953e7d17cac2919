package signature

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/sigstore/sigstore-go/pkg/testing/ca"
	"github.com/sigstore/sigstore/pkg/cryptoutils"
)

func FuzzPayload(f *testing.F) {
	const form = `{"critical": {"image": {"docker-manifest-digest": %q}, "type": %q}}`
	f.Add(fmt.Sprintf(form, signedImage.Digest, "cosign container image signature"))
	f.Add(fmt.Sprintf(form, signedImage.Digest, "atomic container signature"))
	f.Add("null")
	f.Fuzz(func(t *testing.T, payload string) {
		if checkPayload([]byte(payload), signedImage.Digest) != nil {
			return
		}
		if !json.Valid([]byte(payload)) || checkPayload([]byte(payload), "sha256:"+strings.Repeat("b", 64)) == nil {
			t.Errorf("%q is accepted, but is not about one image", payload)
		}
	})
}

// The seeds are well formed, but signed in a Sigstore that is not trusted. No change to them may pass.
func FuzzSignature(f *testing.F) {
	untrusted := must(ca.NewVirtualSigstore())
	tagged := signTagged(untrusted, identity, issuer, signedImage.Digest)
	annotations := tagged.layer.Annotations
	f.Add(true, tagged.blob,
		annotations[signatureAnnotation], annotations[certificateAnnotation], annotations[logEntryAnnotation], "{}")
	f.Add(false, signBundle(untrusted, identity, issuer, signedImage.Digest).blob, "", "", "", "")
	trusted := writeRoot(f, must(ca.NewVirtualSigstore()), false)
	verifier := must(New(Options{Identity: identity, Issuer: issuer, TrustedRootFile: trusted}))
	f.Fuzz(func(t *testing.T, isTagged bool, blob []byte, signature, certificate, entry, timestamp string) {
		content := stored{blob: blob, layer: v1.Descriptor{MediaType: bundleTypePrefix + ".v0.3+json"}}
		if isTagged {
			content.layer = v1.Descriptor{MediaType: payloadType, Annotations: map[string]string{
				signatureAnnotation:   signature,
				certificateAnnotation: certificate,
				logEntryAnnotation:    entry,
				timestampAnnotation:   timestamp,
			}}
		}
		err := verifier.Verify(t.Context(), content, signedImage)
		if !errors.Is(err, ErrWronglySigned) && !errors.Is(err, ErrUnsigned) {
			t.Errorf("got %v", err)
		}
	})
}

func FuzzKeyAndRootFiles(f *testing.F) {
	sigstore := must(ca.NewVirtualSigstore())
	f.Add(must(os.ReadFile(writeRoot(f, sigstore, true))))
	for _, log := range sigstore.RekorLogs() {
		f.Add(must(cryptoutils.MarshalPublicKeyToPEM(log.PublicKey)))
	}
	content := signTagged(must(ca.NewVirtualSigstore()), identity, issuer, signedImage.Digest)
	file := filepath.Join(f.TempDir(), "trusted")
	f.Fuzz(func(t *testing.T, text []byte) {
		if err := os.WriteFile(file, text, 0o600); err != nil {
			t.Fatal(err)
		}
		for _, options := range []Options{
			{KeyFiles: []string{file}}, {Identity: identity, Issuer: issuer, TrustedRootFile: file},
		} {
			// A Verifier that is nil would check nothing.
			verifier, err := New(options)
			if err == nil && (verifier == nil || verifier.Verify(t.Context(), content, signedImage) == nil) {
				t.Errorf("with %+v, a stranger's signature passes", options)
			}
		}
	})
}
