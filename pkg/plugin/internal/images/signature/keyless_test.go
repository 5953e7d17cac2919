package signature

import (
	"context"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
	protobundle "github.com/sigstore/protobuf-specs/gen/pb-go/bundle/v1"
	protocommon "github.com/sigstore/protobuf-specs/gen/pb-go/common/v1"
	protodsse "github.com/sigstore/protobuf-specs/gen/pb-go/dsse"
	protorekor "github.com/sigstore/protobuf-specs/gen/pb-go/rekor/v1"
	"github.com/sigstore/sigstore-go/pkg/bundle"
	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/testing/ca"
	"github.com/sigstore/sigstore-go/pkg/tlog"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/registry"
)

// These tests use sigstore-go's virtual Sigstore as a stand-in for Fulcio and Rekor. It issues no SCTs.

const (
	identity = "ci@example.com"
	issuer   = "https://issuer.example.com"
)

var signedImage = image.Reference{Repository: "reg.example/app", Digest: "sha256:" + strings.Repeat("a", 64)}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// stored is a registry that holds one signature.
type stored struct {
	lookup.Content
	layer v1.Descriptor
	blob  []byte
}

func (s stored) tagged() bool { return s.layer.MediaType == payloadType }

func (s stored) Document(_ context.Context, ref image.Reference) (registry.Document, error) {
	if s.tagged() != (ref.Tag != "") {
		return registry.Document{}, &registry.Error{Code: code.UnknownTag}
	}
	return registry.Document{Layers: []v1.Descriptor{s.layer}}, nil
}

func (s stored) Blob(context.Context, image.Reference) ([]byte, error) { return s.blob, nil }

func (s stored) Referrers(context.Context, image.Reference) ([]v1.Descriptor, error) {
	return []v1.Descriptor{{ArtifactType: emptyType}}, nil
}

// promise returns the log's signed promise for an entry, which the stand-in does not hand out.
func promise(sigstore *ca.VirtualSigstore, entry *tlog.Entry) (tlog.RekorPayload, []byte) {
	payload := tlog.RekorPayload{
		Body:           entry.Body(),
		IntegratedTime: entry.IntegratedTime().Unix(),
		LogIndex:       entry.LogIndex(),
		LogID:          must(sigstore.RekorLogID()),
	}
	return payload, must(sigstore.RekorSignPayload(payload))
}

func signTagged(sigstore *ca.VirtualSigstore, who, by, digest string) stored {
	payload := fmt.Appendf(nil,
		`{"critical": {"image": {"docker-manifest-digest": %q}, "type": "cosign container image signature"}}`, digest)
	entity := must(sigstore.Sign(who, by, payload))
	logged, signed := promise(sigstore, must(entity.TlogEntries())[0])
	certificate := &pem.Block{Type: "CERTIFICATE", Bytes: must(entity.VerificationContent()).Certificate().Raw}
	return stored{blob: payload, layer: v1.Descriptor{MediaType: payloadType, Annotations: map[string]string{
		signatureAnnotation:   base64.StdEncoding.EncodeToString(must(entity.SignatureContent()).Signature()),
		certificateAnnotation: string(pem.EncodeToMemory(certificate)),
		logEntryAnnotation: string(must(json.Marshal(struct {
			SignedEntryTimestamp []byte
			Payload              tlog.RekorPayload
		}{signed, logged}))),
	}}}
}

func signBundle(sigstore *ca.VirtualSigstore, who, by, digest string) stored {
	const mediaType = bundleTypePrefix + ".v0.3+json"
	statement := fmt.Appendf(nil, `{"_type": "https://in-toto.io/Statement/v1", "predicateType": %q, "predicate": {},
		"subject": [{"digest": {"sha256": %q}}]}`, signPredicate, strings.TrimPrefix(digest, "sha256:"))
	entity := must(sigstore.AttestHashedRekordV2(who, by, statement))
	certificate := &protocommon.X509Certificate{RawBytes: must(entity.VerificationContent()).Certificate().Raw}
	signed := must(bundle.NewBundle(&protobundle.Bundle{
		MediaType: mediaType,
		VerificationMaterial: &protobundle.VerificationMaterial{
			Content:     &protobundle.VerificationMaterial_Certificate{Certificate: certificate},
			TlogEntries: []*protorekor.TransparencyLogEntry{must(entity.TlogEntries())[0].TransparencyLogEntry()},
			TimestampVerificationData: &protobundle.TimestampVerificationData{
				Rfc3161Timestamps: []*protocommon.RFC3161SignedTimestamp{
					{SignedTimestamp: must(entity.Timestamps())[0]},
				},
			},
		},
		Content: &protobundle.Bundle_DsseEnvelope{DsseEnvelope: &protodsse.Envelope{
			Payload:     statement,
			PayloadType: "application/vnd.in-toto+json",
			Signatures:  []*protodsse.Signature{{Sig: must(entity.SignatureContent()).Signature()}},
		}},
	}))
	return stored{blob: must(signed.MarshalJSON()), layer: v1.Descriptor{MediaType: types.MediaType(mediaType)}}
}

func writeRoot(t testing.TB, sigstore *ca.VirtualSigstore, withCTLog bool) string {
	logs, ctLogs := sigstore.RekorLogs(), sigstore.CTLogs()
	for _, all := range []map[string]*root.TransparencyLog{logs, ctLogs} {
		for id, log := range all {
			log.ID = must(hex.DecodeString(id))
		}
	}
	if !withCTLog {
		ctLogs = nil
	}
	trusted := must(root.NewTrustedRoot(root.TrustedRootMediaType01,
		sigstore.FulcioCertificateAuthorities(), ctLogs, sigstore.TimestampingAuthorities(), logs))
	file := filepath.Join(t.TempDir(), "trusted_root.json")
	if err := os.WriteFile(file, must(trusted.MarshalJSON()), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestKeyless(t *testing.T) {
	ours, theirs := must(ca.NewVirtualSigstore()), must(ca.NewVirtualSigstore())
	ownRoot, otherDigest := writeRoot(t, ours, false), "sha256:"+strings.Repeat("b", 64)
	for format, sign := range map[string]func(*ca.VirtualSigstore, string, string, string) stored{
		"tagged": signTagged, "bundle": signBundle,
	} {
		good := sign(ours, identity, issuer, signedImage.Digest)
		for name, c := range map[string]struct {
			content stored
			root    string
			want    error
		}{
			"good":              {good, ownRoot, nil},
			"a longer identity": {sign(ours, identity+".evil", issuer, signedImage.Digest), ownRoot, ErrWronglySigned},
			"a longer issuer":   {sign(ours, identity, issuer+".evil", signedImage.Digest), ownRoot, ErrWronglySigned},
			"another digest":    {sign(ours, identity, issuer, otherDigest), ownRoot, ErrWronglySigned},
			"another Sigstore":  {sign(theirs, identity, issuer, signedImage.Digest), ownRoot, ErrWronglySigned},
			"a missing SCT":     {good, writeRoot(t, ours, true), ErrWronglySigned},
		} {
			verifier := must(New(Options{Identity: identity, Issuer: issuer, TrustedRootFile: c.root}))
			if err := verifier.Verify(t.Context(), c.content, signedImage); !errors.Is(err, c.want) {
				t.Errorf("%s, %s: got %v, want %v", format, name, err, c.want)
			}
		}
	}
}
