// Package signature checks cosign's signatures of an image. All cryptography is sigstore-go's.
package signature

import (
	"bytes"
	"context"
	"crypto"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/verify"
	"github.com/sigstore/sigstore/pkg/cryptoutils"
	sigstore "github.com/sigstore/sigstore/pkg/signature"
)

// Options says whose signatures count: those of any of the keys, or else those of the identity.
type Options struct {
	KeyFiles         []string
	Identity, Issuer string
	// TrustedRootFile takes the place of Sigstore's public root.
	TrustedRootFile string
}

// signer is one way for a signature to be good.
type signer struct {
	verifier func(context.Context) (*verify.Verifier, error)
	policy   verify.PolicyOption
	keyless  bool
}

// New reads the files that options name. It returns nil if they ask for no check.
func New(options Options) (*Verifier, error) {
	keyless := options.Identity != "" || options.Issuer != ""
	switch {
	case keyless && len(options.KeyFiles) > 0:
		return nil, errors.New("--verify-key cannot be combined with --verify-identity or --verify-issuer")
	case keyless && (options.Identity == "" || options.Issuer == ""):
		return nil, errors.New("--verify-identity and --verify-issuer are both required")
	case keyless:
		identity, err := identitySigner(options)
		return &Verifier{signers: []signer{identity}}, err
	case len(options.KeyFiles) == 0 && options.TrustedRootFile != "":
		return nil, errors.New("--trusted-root checks nothing without --verify-identity and --verify-issuer")
	case len(options.KeyFiles) == 0:
		return nil, nil
	}
	v := &Verifier{}
	for _, file := range options.KeyFiles {
		key, err := keySigner(file)
		if err != nil {
			return nil, fmt.Errorf("--verify-key %s: %w", file, err)
		}
		v.signers = append(v.signers, key)
	}
	return v, nil
}

func readText(file string) ([]byte, error) {
	text, err := os.ReadFile(file)
	return bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff"))), errors.Unwrap(err)
}

// keySigner asks for no entry in a log, so that keys work offline.
func keySigner(file string) (signer, error) {
	text, err := readText(file)
	if err != nil {
		return signer{}, err
	}
	if blocks := bytes.Count(text, []byte("-----BEGIN")); blocks > 1 {
		return signer{}, fmt.Errorf("it holds %d PEM blocks; give each key in a file of its own", blocks)
	}
	public, err := cryptoutils.UnmarshalPEMToPublicKey(text)
	if err != nil {
		return signer{}, errors.New("it holds no public key in PEM, as cosign.pub does")
	}
	key, err := sigstore.LoadVerifier(public, crypto.SHA256)
	if err != nil {
		return signer{}, err
	}
	material := root.NewTrustedPublicKeyMaterial(func(string) (root.TimeConstrainedVerifier, error) {
		return root.NewExpiringKey(key, time.Time{}, time.Time{}), nil
	})
	verifier, err := verify.NewVerifier(material, verify.WithNoObserverTimestamps())
	return signer{verifier: fixed(verifier), policy: verify.WithKey()}, err
}

func identitySigner(options Options) (signer, error) {
	identity, err := verify.NewShortCertificateIdentity(options.Issuer, "", options.Identity, "")
	if err != nil {
		return signer{}, err
	}
	s := signer{verifier: new(publicRoot).verifier, policy: verify.WithCertificateIdentity(identity), keyless: true}
	if options.TrustedRootFile == "" {
		return s, nil
	}
	verifier, err := verifierFromFile(options.TrustedRootFile)
	if err != nil {
		return signer{}, fmt.Errorf("--trusted-root %s: %w", options.TrustedRootFile, err)
	}
	s.verifier = fixed(verifier)
	return s, nil
}

func verifierFromFile(file string) (*verify.Verifier, error) {
	text, err := readText(file)
	if err != nil {
		return nil, err
	}
	trusted, err := root.NewTrustedRootFromJSON(text)
	if err != nil {
		return nil, err
	}
	return keylessVerifier(trusted)
}

func keylessVerifier(trusted root.TrustedMaterial) (*verify.Verifier, error) {
	options := []verify.VerifierOption{verify.WithTransparencyLog(1), verify.WithObserverTimestamps(1)}
	// A private Sigstore may run without a certificate transparency log.
	if len(trusted.CTLogs()) > 0 {
		options = append(options, verify.WithSignedCertificateTimestamps(1))
	}
	return verify.NewVerifier(trusted, options...)
}

func fixed(verifier *verify.Verifier) func(context.Context) (*verify.Verifier, error) {
	return func(context.Context) (*verify.Verifier, error) { return verifier, nil }
}
