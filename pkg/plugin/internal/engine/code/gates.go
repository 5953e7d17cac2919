package code

// Codes of tags and gates.
const (
	// TagPassedOver means that a higher tag was not chosen because it is a prerelease or another variant.
	// Nothing is needed unless you want that tag, which `kubectl deploy release` or `bump --image` can set.
	TagPassedOver Code = "TagPassedOver"

	// NotAnImage means that a tag names a Helm chart or another artifact, which a policy passes over and which is
	// otherwise an error.
	// Check the repository and the tag, or pass `--force` if it really is a container image.
	NotAnImage Code = "NotAnImage"

	// PlatformMissing means that the image is not built for a platform that the workload's pods run on.
	// Build it for that platform too, or pass `--force` if the check is wrong.
	PlatformMissing Code = "PlatformMissing"

	// Unsigned means that the registry has no signature of the image's digest, so the image is refused.
	// Sign that very digest, as an attestation or a signature of one platform's image does not count.
	Unsigned Code = "Unsigned"

	// WronglySigned means that the image has signatures, but none is by a trusted signer for that digest.
	// Check `--verify-key`, or `--verify-identity` and `--verify-issuer`, and distrust the image if they are right.
	WronglySigned Code = "WronglySigned"

	// SignatureNotChecked means that the image is refused because its signatures or Sigstore's root could not be
	// fetched, or it has no digest to check.
	// Fix the cause that the message gives, and pass `--trusted-root` if Sigstore is out of reach.
	SignatureNotChecked Code = "SignatureNotChecked"

	// TooYoung means that the image is held until it is as old as `--min-age`, which is an error except in
	// `rollout-latest` and for the policies of `bump`.
	// Run the command again when it is due, or lower `--min-age`.
	TooYoung Code = "TooYoung"

	// AgeUnknown means that the image is held because its date is missing, cannot be true or could not be read, or
	// it has no digest to check.
	// Give the image a true creation date, or leave out `--age-from created` to count from when it is first seen.
	AgeUnknown Code = "AgeUnknown"

	// FirstSeenUnreadable means that the annotation `kubectl-deploy/first-seen` cannot be read, so every image's
	// wait for `--min-age` starts anew.
	// Nothing is needed unless it recurs, in which case find what changes that annotation.
	FirstSeenUnreadable Code = "FirstSeenUnreadable"
)
