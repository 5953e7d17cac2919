// Package code holds a constant for each finding code. Scripts match on them, so none is ever renamed or removed.
package code

// Code says what a finding is about.
type Code string

// Codes of any verb.
const (
	// NotFound means that the API server has no such object or resource type.
	// Check the name, the namespace and the context.
	NotFound Code = "NotFound"

	// Forbidden means that you lack a permission that the command needs.
	// Ask for the RBAC permission that the message names, or use a context that has it.
	Forbidden Code = "Forbidden"

	// Unauthorized means that the API server did not accept your credentials.
	// Log in again, or check the user in your kubeconfig.
	Unauthorized Code = "Unauthorized"

	// Invalid means that the API server refused a request as invalid, or a replica count would be too large.
	// Correct the field or value that the message names.
	Invalid Code = "Invalid"

	// Throttled means that the API server refused a request because it is getting too many.
	// Try again later, or lower `--concurrency`.
	Throttled Code = "Throttled"

	// Unavailable means that the API server could not be reached, or answered with a server error.
	// Check the connection and the cluster's health, then try again.
	Unavailable Code = "Unavailable"

	// Failed means that a request, a wait or the writing of a file failed for a reason that has no code of its own.
	// Read the message for the cause, and fix that before you try again.
	Failed Code = "Failed"

	// Conflict means that a precondition such as `--current-replicas` does not hold, or other writers got to the
	// object first.
	// Look at the object as it is now, and run the command again if the change still applies.
	Conflict Code = "Conflict"

	// NotChecked means that a check was left out or cut short, usually because something could not be read.
	// Nothing is needed unless you rely on that check, in which case fix the cause that the message gives.
	NotChecked Code = "NotChecked"

	// OutcomeUnknown means that a write got no clear reply, so it may or may not have happened.
	// Run the command again if the hint says that is safe, and otherwise look at the object first.
	OutcomeUnknown Code = "OutcomeUnknown"

	// ReplyLost means that the reply to a write was lost, but the object holds the intended values.
	// Do not repeat the command, unless another writer may have set the same values at that moment.
	ReplyLost Code = "ReplyLost"

	// WriteDropped means that the API server accepted a write but did not keep the value.
	// Look for a mutating webhook or a schema that drops the field.
	WriteDropped Code = "WriteDropped"

	// StillTerminating means that an object was deleted to be replaced but has not gone yet, so its replacement was
	// not created.
	// See what holds its finalizers, then run the command again.
	StillTerminating Code = "StillTerminating"

	// Interrupted means that the run was stopped between two writes, or during a wait.
	// Run the command again to finish, but look at the object first if it used `--by`, `--again` or `--force`.
	Interrupted Code = "Interrupted"

	// WaitTimedOut means that the wait ran out of time before the object was ready.
	// See in the message what was still pending, and allow a longer `--timeout` if it was only slow.
	WaitTimedOut Code = "WaitTimedOut"

	// Superseded means that something else changed or deleted the object during the wait.
	// Find out what did, and whether your change is still wanted.
	Superseded Code = "Superseded"

	// CannotWait means that the wait could not read what it needs, so the result is not known.
	// Check your permissions and the connection, then look at the object to see how it ended.
	CannotWait Code = "CannotWait"

	// NotWaiting means that the wait ended because the rollout goes no further by itself, as with a CronJob, a
	// pause or a partition.
	// Nothing is needed, but the new image may not have run in every pod, or in any.
	NotWaiting Code = "NotWaiting"

	// ControlledByOwner means that another object controls this one, so it is skipped, or its owner will undo the
	// change.
	// Run the command on the owner that the message names.
	ControlledByOwner Code = "ControlledByOwner"

	// ManagedByGitOps means that Argo CD or Flux manages the object, and will undo the change when it next syncs.
	// Make the change in the source too, which for images `kubectl deploy bump --from-cluster` does.
	ManagedByGitOps Code = "ManagedByGitOps"

	// ManagedByHelm means that Helm manages the object, and a later upgrade or rollback will undo the change.
	// Make the change in the chart's values too, which for images `kubectl deploy bump --from-cluster` does.
	ManagedByHelm Code = "ManagedByHelm"

	// BeingDeleted means that the object is being deleted, so it is left alone.
	// Nothing is needed unless it lingers, in which case see what holds its finalizers.
	BeingDeleted Code = "BeingDeleted"

	// OtherKinds means that the files of `-f` or `-k` hold kinds that the verb passes over, or a run to undo may
	// have changed kinds that were not searched.
	// Nothing is needed for the files, but run `undo` again with the kinds that the hint names.
	OtherKinds Code = "OtherKinds"

	// NoSuchNamespace means that nothing was found because the namespace does not exist.
	// Check `-n`, or the default namespace of the context.
	NoSuchNamespace Code = "NoSuchNamespace"

	// OwnershipKept means that the plugin could not give up the fields that it wrote, so the next server-side apply
	// may need `--force-conflicts`.
	// Run the command again as a user who may `get` and `patch` the object.
	OwnershipKept Code = "OwnershipKept"

	// OwnershipGivenUp means that the plugin has given up the fields that an earlier run still owned.
	// Nothing is needed, and the next server-side apply will not conflict with the plugin.
	OwnershipGivenUp Code = "OwnershipGivenUp"

	// ManagedByApply means that the object is applied server-side, and the next apply will undo the change.
	// Make the change in its manifest too, which for images `kubectl deploy bump --from-cluster` does.
	ManagedByApply Code = "ManagedByApply"

	// Contested means that `--watch` has had to write to the object again and again, and is slowing those writes
	// down.
	// Look for a controller or webhook that undoes them.
	Contested Code = "Contested"
)
