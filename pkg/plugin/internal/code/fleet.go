package code

// Codes of runs in several contexts, and in waves.
const (
	NothingToDo  Code = "NothingToDo"
	SameObjects  Code = "SameObjects"
	NotReached   Code = "NotReached"
	EmptyWave    Code = "EmptyWave"
	UntriedImage Code = "UntriedImage"
)
