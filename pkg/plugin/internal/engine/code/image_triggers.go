package code

// Codes of OpenShift image triggers.
const (
	// MalformedTrigger means that an entry of `spec.triggers` or of the annotation `image.openshift.io/triggers` is
	// malformed.
	// Correct the field that the message names.
	MalformedTrigger Code = "MalformedTrigger"

	// TriggerMatchesNoContainer means that an image trigger names a container that the workload lacks, which is an
	// error if it matches none at all.
	// Correct the trigger's `containerNames` or `fieldPath`.
	TriggerMatchesNoContainer Code = "TriggerMatchesNoContainer"

	// TriggersDisagree means that two image triggers give one container different images.
	// Remove one of them, or point both at the same ImageStream tag.
	TriggersDisagree Code = "TriggersDisagree"

	// TriggerPausedIsString means that an image trigger's `paused` is a string, so the cluster's controller rejects
	// the whole annotation.
	// Remove the quotes around that value in `image.openshift.io/triggers`.
	TriggerPausedIsString Code = "TriggerPausedIsString"

	// NoSuchImageStream means that the ImageStream that an image trigger names does not exist.
	// Create it, or correct the name and namespace in the trigger's `from`.
	NoSuchImageStream Code = "NoSuchImageStream"

	// NoImageForTag means that the ImageStream tag that an image trigger follows has no image.
	// Build, import or tag an image there, or correct the trigger's `from`.
	NoImageForTag Code = "NoImageForTag"

	// ImportFailed means that the last import of an ImageStream tag failed, so its image may be out of date.
	// Fix the cause that the message gives, then import it again with `oc import-image`.
	ImportFailed Code = "ImportFailed"

	// ImportPending means that an import of an ImageStream tag has not finished, so a newer image may be on its
	// way.
	// Run the command again once the import is done.
	ImportPending Code = "ImportPending"

	// CausesNotRecorded means that the cause of a DeploymentConfig's rollout could not be written to
	// `status.details`.
	// Nothing is needed, as the annotation `kubernetes.io/change-cause` has it.
	CausesNotRecorded Code = "CausesNotRecorded"

	// TriggerWillUndoRollback means that an automatic image trigger will put back the image that is being taken
	// back.
	// Point the ImageStream tag at a good image, or turn the trigger off with `oc set triggers --manual`.
	TriggerWillUndoRollback Code = "TriggerWillUndoRollback"
)
