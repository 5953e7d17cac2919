package code

// Codes of runs in several contexts, and in waves.
const (
	// NothingToDo means that a context has nothing for the verb to act on, which is an error if no context has
	// anything.
	// Check the selection and that context's namespace if you expected work there.
	NothingToDo Code = "NothingToDo"

	// SameObjects means that two contexts reach the same objects, so only the first works on them.
	// Nothing is needed unless they were meant to be different clusters or namespaces.
	SameObjects Code = "SameObjects"

	// NotReached means that the run stopped before this workload's turn, so it was not changed.
	// Fix what stopped the run, then run the command again.
	NotReached Code = "NotReached"

	// EmptyWave means that a wave before the last has no workload to try the image on, so the run does not start.
	// Check the namespace of that wave's contexts, or leave the wave out.
	EmptyWave Code = "EmptyWave"

	// UntriedImage means that a wave gets an image that no pod of an earlier wave runs, which is an error if an
	// earlier wave has a workload for it.
	// Let an earlier wave run the image, for instance by scaling its workload up, or leave that wave out.
	UntriedImage Code = "UntriedImage"
)
