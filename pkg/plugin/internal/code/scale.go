package code

// Codes of scale.
const (
	NotScalable         Code = "NotScalable"
	CountUnset          Code = "CountUnset"
	Bounded             Code = "Bounded"
	Autoscaled          Code = "Autoscaled"
	NoDisruptionAllowed Code = "NoDisruptionAllowed"
	VolumesDeleted      Code = "VolumesDeleted"
	ParkedCountOutdated Code = "ParkedCountOutdated"
	ScaledSinceParked   Code = "ScaledSinceParked"
	NeverParked         Code = "NeverParked"
	CronJobsLeft        Code = "CronJobsLeft"
	JobsStillRun        Code = "JobsStillRun"
	InvalidAnnotation   Code = "InvalidAnnotation"
)
