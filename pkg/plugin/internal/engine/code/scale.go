package code

// Codes of scale.
const (
	// NotScalable means that the kind has no `/scale` subresource, or `--current-replicas` was given for a CronJob.
	// Select objects that have a replica count, or park a CronJob without `--current-replicas`.
	NotScalable Code = "NotScalable"

	// CountUnset means that the object has no replica count to start from.
	// Give it one with `--replicas`.
	CountUnset Code = "CountUnset"

	// Bounded means that `--min` or `--max` stopped a step of `--by` short.
	// Nothing is needed unless you want the whole step, in which case widen that bound.
	Bounded Code = "Bounded"

	// Autoscaled means that a HorizontalPodAutoscaler or a KEDA ScaledObject sets the replica count, and may
	// override yours.
	// Change the autoscaler's bounds instead, or use `--park` to hold the count at zero.
	Autoscaled Code = "Autoscaled"

	// NoDisruptionAllowed means that a PodDisruptionBudget will allow no eviction at the new count, which blocks
	// node drains.
	// Keep more replicas, or lower the budget's `minAvailable`.
	NoDisruptionAllowed Code = "NoDisruptionAllowed"

	// VolumesDeleted means that scaling the StatefulSet down deletes volume claims for good, as its `whenScaled`
	// policy is `Delete`.
	// To keep the data, set that policy to `Retain` before you scale; `--park` goes ahead only with `--force`.
	VolumesDeleted Code = "VolumesDeleted"

	// ParkedCountOutdated means that an object at zero is not restored, as its annotation holds a parked count but
	// its label says that it was restored.
	// Set the count with `--replicas` if it should be running.
	ParkedCountOutdated Code = "ParkedCountOutdated"

	// ScaledSinceParked means that the object is not restored because it has been scaled since it was parked.
	// Pass `--force` to go back to the parked count all the same.
	ScaledSinceParked Code = "ScaledSinceParked"

	// NeverParked means that the object is left running because its annotation `kubectl-deploy/park` is `never`.
	// To park it all the same, name it as an argument or remove the annotation.
	NeverParked Code = "NeverParked"

	// CronJobsLeft means that the selection has CronJobs that `--park` did not suspend, or that `--restore` did not
	// resume.
	// Pass `--cronjobs` to include them.
	CronJobsLeft Code = "CronJobsLeft"

	// JobsStillRun means that Jobs that a CronJob started before it was suspended run on to their end.
	// Wait for them, or delete them if they must stop now.
	JobsStillRun Code = "JobsStillRun"

	// InvalidAnnotation means that the object is left as it is because `kubectl-deploy/parked-replicas` is not a
	// count, or `kubectl-deploy/park` is not `never`.
	// Correct or remove that annotation.
	InvalidAnnotation Code = "InvalidAnnotation"
)
