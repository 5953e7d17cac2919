package code

// Codes of canaries and migrations.
const (
	// Canary means that extra pods try the image before the Deployment is touched, and take real traffic.
	// Nothing is needed.
	Canary Code = "Canary"

	// NoCanary means that a workload is no Deployment, or has no pods, so it gets the image once the others' canaries
	// have passed.
	// Nothing is needed.
	NoCanary Code = "NoCanary"

	// CanaryRefused means that two versions of a Deployment must not overlap, no selected workload can have a canary,
	// or its canary would not go away by itself.
	// Ship it without `--canary`, or mend the cause that the message gives.
	CanaryRefused Code = "CanaryRefused"

	// CanaryFailed means that a canary's pods have failed, and were removed before any serving pod was replaced.
	// Read the evidence. There is nothing to roll back.
	CanaryFailed Code = "CanaryFailed"

	// CanaryLeft means that a canary could not be deleted.
	// Nothing is needed, as it goes away by itself within two minutes.
	CanaryLeft Code = "CanaryLeft"

	// CanaryDisturbsAutoscaler means that an autoscaler counts a canary's pods among the Deployment's.
	// Keep the canary small, or bound the autoscaler, if a busy canary must not scale the Deployment.
	CanaryDisturbsAutoscaler Code = "CanaryDisturbsAutoscaler"

	// Migration means that a migration comes before the rollout, or has run for this image before.
	// Nothing is needed.
	Migration Code = "Migration"

	// MigrationRefused means that the CronJob of `--migrate` is missing, is not suspended, or uses no image that the
	// selected workloads do.
	// Mend that CronJob in the namespace that the message names.
	MigrationRefused Code = "MigrationRefused"

	// MigrationFailed means that the migration's Job has failed, so nothing was shipped there or later.
	// Ship an image with a mended migration, or delete the Job to let this one run again.
	MigrationFailed Code = "MigrationFailed"

	// MigrationUnknown means that a migration's Job was deleted before its end was seen, so it may have run.
	// Look at the database. To run it again, remove its annotation from the CronJob, as the hint says.
	MigrationUnknown Code = "MigrationUnknown"

	// MigrationSidecar means that a migration has ended, and another container has kept its Job from finishing.
	// Make that container an init container with `restartPolicy: Always`.
	MigrationSidecar Code = "MigrationSidecar"

	// SchemaStays means that a migration has run for an image that is taken back, or was never shipped.
	// Make sure that the earlier image works with the newer schema.
	SchemaStays Code = "SchemaStays"
)
