package signature

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"iter"
	"strings"

	protobundle "github.com/sigstore/protobuf-specs/gen/pb-go/bundle/v1"
	protocommon "github.com/sigstore/protobuf-specs/gen/pb-go/common/v1"
	protorekor "github.com/sigstore/protobuf-specs/gen/pb-go/rekor/v1"
	"github.com/sigstore/sigstore-go/pkg/bundle"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
)

const (
	payloadType           = "application/vnd.dev.cosign.simplesigning.v1+json"
	signatureAnnotation   = "dev.cosignproject.cosign/signature"
	certificateAnnotation = "dev.sigstore.cosign/certificate"
	logEntryAnnotation    = "dev.sigstore.cosign/bundle"
	timestampAnnotation   = "dev.sigstore.cosign/rfc3161timestamp"
)

// taggedSignatures yields those under the tag sha256-HEX.sig, as cosign 2 stores them.
func taggedSignatures(
	ctx context.Context, content lookup.Content, ref image.Reference, keyless bool,
) iter.Seq2[found, error] {
	return func(yield func(found, error) bool) {
		tag := strings.Replace(ref.Digest, ":", "-", 1) + ".sig"
		manifest, err := content.Document(ctx, image.Reference{Repository: ref.Repository, Tag: tag})
		layers := manifest.Layers
		if len(layers) > maxSignatures {
			layers, err = layers[len(layers)-maxSignatures:], errTooMany
		}
		for _, layer := range layers {
			if layer.MediaType != payloadType {
				continue
			}
			blob := image.Reference{Repository: ref.Repository, Digest: layer.Digest.String()}
			payload, err := content.Blob(ctx, blob)
			signature := found{payload: payload, flaw: checkPayload(payload, ref.Digest)}
			if signature.flaw == nil {
				signature.bundle, signature.flaw = toBundle(payload, layer.Annotations, keyless)
			}
			if !yield(signature, err) {
				return
			}
		}
		if err != nil && !lookup.IsUnknown(err) {
			yield(found{}, err)
		}
	}
}

func checkPayload(payload []byte, digest string) error {
	var signed struct {
		Critical struct {
			Type  string `json:"type"`
			Image struct {
				Digest string `json:"docker-manifest-digest"`
			} `json:"image"`
		} `json:"critical"`
	}
	switch err := json.Unmarshal(payload, &signed); {
	case err != nil || signed.Critical.Type != "cosign container image signature":
		return errors.New("what was signed is no signature of an image")
	case signed.Critical.Image.Digest != digest:
		return errors.New("it is a signature of another image")
	default:
		return nil
	}
}

// toBundle only changes the form of a signature. It checks nothing.
func toBundle(payload []byte, annotations map[string]string, keyless bool) (*bundle.Bundle, error) {
	signature, err := base64.StdEncoding.DecodeString(annotations[signatureAnnotation])
	if err != nil {
		return nil, fmt.Errorf("its signature is damaged: %w", err)
	}
	material := &protobundle.VerificationMaterial{
		Content: &protobundle.VerificationMaterial_PublicKey{PublicKey: &protocommon.PublicKeyIdentifier{}},
	}
	if keyless {
		if material, err = keylessMaterial(annotations); err != nil {
			return nil, err
		}
	}
	sum := sha256.Sum256(payload)
	return bundle.NewBundle(&protobundle.Bundle{
		// Later versions need a proof from the log, and this format has only the log's promise.
		MediaType:            "application/vnd.dev.sigstore.bundle+json;version=0.1",
		VerificationMaterial: material,
		Content: &protobundle.Bundle_MessageSignature{MessageSignature: &protocommon.MessageSignature{
			MessageDigest: &protocommon.HashOutput{Algorithm: protocommon.HashAlgorithm_SHA2_256, Digest: sum[:]},
			Signature:     signature,
		}},
	})
}

func keylessMaterial(annotations map[string]string) (*protobundle.VerificationMaterial, error) {
	certificate, _ := pem.Decode([]byte(annotations[certificateAnnotation]))
	if certificate == nil {
		return nil, errors.New("it has no certificate")
	}
	entry, err := logEntry(annotations[logEntryAnnotation])
	if err != nil {
		return nil, fmt.Errorf("it has no usable log entry: %w", err)
	}
	leaf := &protocommon.X509Certificate{RawBytes: certificate.Bytes}
	chain := &protocommon.X509CertificateChain{Certificates: []*protocommon.X509Certificate{leaf}}
	material := &protobundle.VerificationMaterial{
		Content:     &protobundle.VerificationMaterial_X509CertificateChain{X509CertificateChain: chain},
		TlogEntries: []*protorekor.TransparencyLogEntry{entry},
	}
	var timestamp struct{ SignedRFC3161Timestamp []byte }
	if json.Unmarshal([]byte(annotations[timestampAnnotation]), &timestamp) == nil {
		signed := &protocommon.RFC3161SignedTimestamp{SignedTimestamp: timestamp.SignedRFC3161Timestamp}
		material.TimestampVerificationData = &protobundle.TimestampVerificationData{
			Rfc3161Timestamps: []*protocommon.RFC3161SignedTimestamp{signed},
		}
	}
	return material, nil
}

func logEntry(annotation string) (*protorekor.TransparencyLogEntry, error) {
	var promise struct {
		SignedEntryTimestamp []byte
		Payload              struct {
			Body           []byte `json:"body"`
			IntegratedTime int64  `json:"integratedTime"`
			LogIndex       int64  `json:"logIndex"`
			LogID          string `json:"logID"`
		}
	}
	if err := json.Unmarshal([]byte(annotation), &promise); err != nil {
		return nil, err
	}
	var body struct {
		Kind       string `json:"kind"`
		APIVersion string `json:"apiVersion"`
	}
	logID, err := hex.DecodeString(promise.Payload.LogID)
	err = cmp.Or(err, json.Unmarshal(promise.Payload.Body, &body))
	return &protorekor.TransparencyLogEntry{
		LogIndex:          promise.Payload.LogIndex,
		LogId:             &protocommon.LogId{KeyId: logID},
		KindVersion:       &protorekor.KindVersion{Kind: body.Kind, Version: body.APIVersion},
		IntegratedTime:    promise.Payload.IntegratedTime,
		InclusionPromise:  &protorekor.InclusionPromise{SignedEntryTimestamp: promise.SignedEntryTimestamp},
		CanonicalizedBody: promise.Payload.Body,
	}, err
}
