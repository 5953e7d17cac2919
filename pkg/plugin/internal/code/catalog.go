package code

// Codes of prune-plans.
const (
	InUse            Code = "InUse"
	ClassHasPlans    Code = "ClassHasPlans"
	StillOffered     Code = "StillOffered"
	ChangedMeanwhile Code = "ChangedMeanwhile"
	NotAPlan         Code = "NotAPlan"
)
