package code

// Codes of registries and policies.
const (
	// UnknownTag means that the registry has no such tag, digest or repository.
	// Check the image's name, that it was pushed, and your credentials, as some registries hide private
	// repositories.
	UnknownTag Code = "UnknownTag"

	// RegistryDenied means that the registry refused every credential that was tried.
	// Check the image's name and the pull secrets, or log in to the registry.
	RegistryDenied Code = "RegistryDenied"

	// RegistryRateLimited means that the registry is limiting your requests.
	// Try again later, or log in for a higher limit.
	RegistryRateLimited Code = "RegistryRateLimited"

	// RegistryUnreachable means that the registry could not be reached, had an untrusted certificate, or answered
	// with an error.
	// Check the registry and the network, or pass the flag that the hint names, such as `--registry-ca`.
	RegistryUnreachable Code = "RegistryUnreachable"

	// RegistryReplyRefused means that the registry's answer was unusable or unsafe, such as an oversized manifest
	// or a tag list that never ends.
	// Check the image's name, the registry and any proxy before it, or use another source with `--registry-mirror`.
	RegistryReplyRefused Code = "RegistryReplyRefused"

	// NoMatchingTag means that the policy finds no tag to follow, or the current tag is not a version that it can
	// start from.
	// Compare the policy with the repository's tags, whose variant, such as `-alpine`, must match the current one.
	NoMatchingTag Code = "NoMatchingTag"

	// DowngradeRefused means that the best tag for the policy is lower than the current one, so the tag stays.
	// Pass `--allow-downgrade` to go down, or correct the policy.
	DowngradeRefused Code = "DowngradeRefused"

	// InvalidPolicy means that the policy in a `track.kubectl-deploy/CONTAINER` annotation or a `# kubectl-deploy:`
	// comment is malformed.
	// Use `digest`, `patch`, `minor`, `major`, `semver:RANGE`, `pattern:REGEX` or `off`.
	InvalidPolicy Code = "InvalidPolicy"

	// PolicyIgnored means that a policy has no effect, because its annotation names no container or the container
	// follows an image trigger.
	// Correct the container's name in the annotation, or remove either the policy or the trigger.
	PolicyIgnored Code = "PolicyIgnored"

	// AmbiguousTrack means that `--track` was given for a workload whose containers come from several repositories.
	// Choose the container with `-c`.
	AmbiguousTrack Code = "AmbiguousTrack"

	// DigestOnly means that an image is left alone because it has no tag to follow.
	// Nothing is needed unless it should be followed, in which case write it as `REPO:TAG@DIGEST`.
	DigestOnly Code = "DigestOnly"

	// NeverPulled means that a container's `imagePullPolicy` is `Never`, so it is not looked up, and any image that
	// you give it must be on its nodes.
	// Load the image onto the nodes yourself, or change the pull policy.
	NeverPulled Code = "NeverPulled"

	// RegistryNotAllowed means that an image was not looked up, because of `--no-registry` or because
	// `--allow-registry` does not cover its host.
	// To have it looked up, add the host to `--allow-registry` or leave out `--no-registry`.
	RegistryNotAllowed Code = "RegistryNotAllowed"

	// ShortNameElsewhere means that a container is left alone because its pods got a short image name from a
	// registry other than Docker Hub.
	// Write the registry into the image's name, or pass the `--registry-mirror` that the hint gives.
	ShortNameElsewhere Code = "ShortNameElsewhere"

	// ImageVolumeNotTracked means that the workload has an image volume, which is left as it is.
	// Change the volume's `reference` yourself when it needs a newer image.
	ImageVolumeNotTracked Code = "ImageVolumeNotTracked"

	// InvalidImage means that a container's image is empty or is not a valid image reference.
	// Correct the image in the pod template.
	InvalidImage Code = "InvalidImage"

	// NoSuchContainer means that the workload has no container of a name that `-c` gives.
	// Check the name, unless `-c` was meant only for other workloads.
	NoSuchContainer Code = "NoSuchContainer"

	// NotAWorkload means that the object has no pod template whose images can be changed.
	// Name a workload such as a Deployment, or for a Job the CronJob that makes it.
	NotAWorkload Code = "NotAWorkload"
)
