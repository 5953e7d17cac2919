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
	InvalidAnnotation   Code = "InvalidAnnotation"
)
