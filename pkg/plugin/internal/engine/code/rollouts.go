package code

// Codes of rollouts and rollbacks.
const (
	// Paused means that the workload is paused, so no pod changes, which is an error for a DeploymentConfig or in a
	// wave before the last.
	// Resume it, for instance with `kubectl rollout resume` or `oc rollout resume`.
	Paused Code = "Paused"

	// RolloutInProgress means that an unfinished rollout holds up a DeploymentConfig's next version, or the next
	// wave.
	// Let it finish, or end a DeploymentConfig's with `oc rollout cancel`, then run the command again.
	RolloutInProgress Code = "RolloutInProgress"

	// LastRolloutUnfinished means that there is nothing to change, but the workload's last rollout has failed.
	// Find the cause with `kubectl deploy status`, then ship a fix or go back with `kubectl deploy undo`.
	LastRolloutUnfinished Code = "LastRolloutUnfinished"

	// RolloutFailed means that the new pods cannot start or stay up, or the controller gave up on the rollout.
	// Fix the cause that the message gives, or go back with `kubectl deploy undo` if it was not rolled back.
	RolloutFailed Code = "RolloutFailed"

	// PodsFailing means that some of the workload's pods cannot start or stay up, which in `status` is an error
	// once waiting cannot help.
	// Look at those pods with `kubectl describe` and `kubectl logs`.
	PodsFailing Code = "PodsFailing"

	// NoTraffic means that a Knative Service's newest revision is ready, but all traffic goes to other revisions.
	// Change `spec.traffic` when the new revision should serve.
	NoTraffic Code = "NoTraffic"

	// RolledBack means that the earlier images were written back after a failure.
	// Fix the cause of the failure before you ship again.
	RolledBack Code = "RolledBack"

	// NotRolledBack means that a workload was not taken back, because no earlier image is on record or someone has
	// changed the container since.
	// Check what it runs now, and set a good image with `kubectl deploy release` if it needs one.
	NotRolledBack Code = "NotRolledBack"

	// NodesLost means that some of a workload's pods are on nodes that have stopped answering, and were not judged.
	// Mend or remove those nodes, and their pods then get the new image.
	NodesLost Code = "NodesLost"

	// EarlierImageGone means that the registry no longer has the image that a container is to go back to.
	// Push it again, or release another image. `undo --force` goes back all the same, for nodes that still have it.
	EarlierImageGone Code = "EarlierImageGone"

	// VerdictNotStored means that a rollout was judged, but the verdict could not be added to the workload's history.
	// The verdict of this run stands. Run the same command again to store it.
	VerdictNotStored Code = "VerdictNotStored"

	// RollbackUnfinished means that the earlier images are written back, but are not yet running.
	// Run the same command again to follow the rollback, and look at the pods if they stay down.
	RollbackUnfinished Code = "RollbackUnfinished"

	// RollbackOwed means that the run ended before it could judge a rollout or roll it back.
	// Run the same command again to finish that.
	RollbackOwed Code = "RollbackOwed"

	// RestoredMovingTag means that no digest is known for what ran before, so the earlier tag is restored, and it
	// may have moved.
	// Check that the tag still names a good image, or give a known digest to `kubectl deploy release`.
	RestoredMovingTag Code = "RestoredMovingTag"

	// RestoredOnePlatform means that a rollback, `undo` or `promote` uses one platform's image, as no
	// multi-architecture index that holds it was found.
	// On a cluster with several architectures, set the index's digest yourself.
	RestoredOnePlatform Code = "RestoredOnePlatform"

	// ImageNotBlamed means that the rollout was taken back, but nothing shows that the image is at fault, so it is
	// not rejected.
	// Fix the other cause, such as a missing Secret or a quota, as the next run tries the image again.
	ImageNotBlamed Code = "ImageNotBlamed"

	// ImageRejected means that an image is not shipped because it was rolled back or undone on this workload
	// before.
	// Ship a newer image or pass `--force`, or with `undo` leave out `--rollback-on-failure`.
	ImageRejected Code = "ImageRejected"

	// RejectedImageIsBack means that a template has an image again that was rolled back or undone, as after an apply.
	// Change the manifest that brought it back, or remove the mark of the rejection if it is good after all.
	RejectedImageIsBack Code = "RejectedImageIsBack"

	// RolloutUndone means that someone has taken this image back, so `--watch` waits for a newer one, while a
	// one-off run writes it again.
	// Push a newer image, or set the container's policy to `off` to keep the earlier one.
	RolloutUndone Code = "RolloutUndone"

	// FailedElsewhere means that the workload is taken back because its image failed in another workload, or
	// because an `--atomic` run failed.
	// Fix the failure that the message names, then ship again.
	FailedElsewhere Code = "FailedElsewhere"

	// DeletedBlockingPod means that a broken pod that held up a StatefulSet's rollout was deleted.
	// Nothing is needed, as the controller makes a new pod in its place.
	DeletedBlockingPod Code = "DeletedBlockingPod"

	// StuckPod means that a pod that is not ready holds up a StatefulSet's rollout, and its controller will not
	// replace it.
	// Delete the pod, or run the command again with `--wait` as a user who may delete pods.
	StuckPod Code = "StuckPod"
)
