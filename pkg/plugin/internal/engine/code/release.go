package code

// Codes of release, promote, history and undo.
const (
	// DigestMismatch means that the registry has another digest for the tag than the one that you gave.
	// Check the digest, and give it without the tag if the tag has moved on.
	DigestMismatch Code = "DigestMismatch"

	// Withheld means that a workload or file was not written, because the run failed for another.
	// Fix the errors that are reported with it, then run the command again.
	Withheld Code = "Withheld"

	// PolicyOff means that a container is left alone because its policy is `off`.
	// Name its workload as an argument to change it all the same.
	PolicyOff Code = "PolicyOff"

	// AutomaticTrigger means that a container follows an automatic image trigger, so it is left alone unless you
	// name its workload.
	// Run `oc set triggers --manual` before you change it, or the trigger will put its own image back.
	AutomaticTrigger Code = "AutomaticTrigger"

	// NotUsingImage means that a workload that you named has no container from the released repositories.
	// Check the workload's name, the image's repository and any `-c`.
	NotUsingImage Code = "NotUsingImage"

	// NoNamesake means that a workload is only in the source or only in the target, or the two have no container in
	// common.
	// If it should be promoted, give it the same kind, name and container names on both sides.
	NoNamesake Code = "NoNamesake"

	// SourceUnhealthy means that the workload that the image is taken from has not finished its rollout, is not up,
	// or runs no single known digest.
	// Wait until that workload is healthy, or fix it, then run the command again.
	SourceUnhealthy Code = "SourceUnhealthy"

	// SourceUntried means that the source workload is a CronJob, so no pod of its own has shown that the image
	// works.
	// Nothing is needed if you know that its Jobs succeed with that image.
	SourceUntried Code = "SourceUntried"

	// DigestMissing means that the target's repository lacks the digest that the source runs.
	// Copy the image there in a way that keeps its digest, as `crane copy` does.
	DigestMissing Code = "DigestMissing"

	// NoSuchRun means that the workload has no record of the run, or has no run to take back, which is an error
	// without `--run`.
	// Find the run with `kubectl deploy history`, or take another tool's change back as the hint says.
	NoSuchRun Code = "NoSuchRun"

	// TakingBack means that `undo` takes back the run that the message names.
	// Check that it is the run you meant, and choose another with `--run` if not.
	TakingBack Code = "TakingBack"

	// AlreadyTakenBack means that the workload's last change is already an undo, so nothing more is taken back.
	// To reverse that undo, pass its ID to `--run`.
	AlreadyTakenBack Code = "AlreadyTakenBack"

	// ChangedSince means that a workload or container is left alone because it was changed after the run to undo,
	// or after this run began.
	// See what changed it with `kubectl deploy history`, and undo any later run first if you still want the change.
	ChangedSince Code = "ChangedSince"

	// ChangedLater means that another tool has changed a workload since the run to undo, which is an error when
	// `undo` has nothing of its own left to take back.
	// If that change is the trouble, take it back in the way that the hint gives.
	ChangedLater Code = "ChangedLater"

	// WhatServes means that these images are left once `undo` is done.
	// If they are bad too, the hint gives the command that goes further back.
	WhatServes Code = "WhatServes"

	// WentFurtherBack means that the image from before the run had never come up, so `undo` goes back to the last
	// one that did.
	// Nothing is needed unless you want the skipped image, which `kubectl deploy release` can set.
	WentFurtherBack Code = "WentFurtherBack"

	// OtherNamespaces means that the run may also have changed namespaces that this undo does not cover.
	// Add `-A` to take all of it back.
	OtherNamespaces Code = "OtherNamespaces"

	// HistoryUnreadable means that the annotation `kubectl-deploy/history` is damaged or of a later version, and
	// the next write replaces it.
	// Upgrade the plugin if a later version wrote it, as its runs cannot otherwise be listed or undone.
	HistoryUnreadable Code = "HistoryUnreadable"

	// HistoryIncomplete means that the workload's history has lost its newest runs, as after
	// `kubectl rollout undo`, and they could not be recovered.
	// Check that you may list ReplicaSets, and name the run to take back with `undo --run`.
	HistoryIncomplete Code = "HistoryIncomplete"
)
