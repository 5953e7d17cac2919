// Package code holds a constant for each finding code. Scripts match on them, so none is ever renamed or removed.
package code

// Code says what a finding is about.
type Code string

// Codes that any verb can report.
const (
	NotFound          Code = "NotFound"
	Forbidden         Code = "Forbidden"
	Unauthorized      Code = "Unauthorized"
	Invalid           Code = "Invalid"
	Throttled         Code = "Throttled"
	Unavailable       Code = "Unavailable"
	Failed            Code = "Failed"
	Conflict          Code = "Conflict"
	NotChecked        Code = "NotChecked"
	OutcomeUnknown    Code = "OutcomeUnknown"
	ReplyLost         Code = "ReplyLost"
	WriteDropped      Code = "WriteDropped"
	StillTerminating  Code = "StillTerminating"
	Interrupted       Code = "Interrupted"
	WaitTimedOut      Code = "WaitTimedOut"
	Superseded        Code = "Superseded"
	CannotWait        Code = "CannotWait"
	NotWaiting        Code = "NotWaiting"
	ControlledByOwner Code = "ControlledByOwner"
	ManagedByGitOps   Code = "ManagedByGitOps"
	ManagedByHelm     Code = "ManagedByHelm"
	BeingDeleted      Code = "BeingDeleted"
	OtherKinds        Code = "OtherKinds"
	NoSuchNamespace   Code = "NoSuchNamespace"
	OwnershipKept     Code = "OwnershipKept"
	OwnershipGivenUp  Code = "OwnershipGivenUp"
	ManagedByApply    Code = "ManagedByApply"
	Contested         Code = "Contested"
)
