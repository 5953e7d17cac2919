package code

// Codes of scale.
const (
	NotScalable         Code = "NotScalable"
	CountUnset          Code = "CountUnset"
	Bounded             Code = "Bounded"
	Autoscaled          Code = "Autoscaled"
	NoDisruptionAllowed Code = "NoDisruptionAllowed"
	VolumesDeleted      Code = "VolumesDeleted"
	ScaledSinceParked   Code = "ScaledSinceParked"
	InvalidAnnotation   Code = "InvalidAnnotation"
)
