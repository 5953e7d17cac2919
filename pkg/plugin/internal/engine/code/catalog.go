package code

// Codes of prune-plans.
const (
	// InUse means that a withdrawn plan or class is kept because service instances still use it.
	// Move those instances to an active plan or delete them, then prune again.
	InUse Code = "InUse"

	// ClassHasPlans means that a withdrawn class is kept because it still has plans.
	// Prune those plans first, once they are withdrawn and no instance uses them.
	ClassHasPlans Code = "ClassHasPlans"

	// StillOffered means that the plan or class is kept because its broker still offers it.
	// Nothing is needed, as only what the broker has withdrawn is pruned.
	StillOffered Code = "StillOffered"

	// ChangedMeanwhile means that a plan, a class or a file of `bump` changed after it was read, so it is left as
	// it is.
	// Run the command again.
	ChangedMeanwhile Code = "ChangedMeanwhile"

	// NotAPlan means that the object is neither a Service Catalog plan nor a class.
	// Select only plans and classes.
	NotAPlan Code = "NotAPlan"
)
