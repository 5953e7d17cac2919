package reconcile

import (
	"strings"
)

// WayBack says how to take a change back. The zero value knows of no way.
type WayBack struct {
	// Caveat says in words what to do or know first. There may be no Command beside it.
	Caveat  string
	Command string
	// ContextFlag is how the Command is told a kubeconfig's context. It is empty for a program that takes none.
	ContextFlag string
}

// String returns the way as a hint, which ends in its command.
func (w WayBack) String() string {
	if w == (WayBack{}) {
		return ""
	}
	return strings.TrimSuffix(strings.TrimSuffix("to go back, "+w.Caveat, ", ")+": "+w.Command, ": ")
}

// Line returns the way as one line for a shell. flags are kubectl's, and say which cluster is meant.
func (w WayBack) Line(flags ...string) string {
	words := []string{w.Command}
	for _, flag := range flags {
		context, namesContext := strings.CutPrefix(flag, "--context")
		program, _, _ := strings.Cut(w.Command, " ")
		switch {
		case w.ContextFlag == "":
		case namesContext:
			words = append(words, w.ContextFlag+context)
		case program != "helm" || strings.HasPrefix(flag, "--kubeconfig"): // Helm has other names for the rest.
			words = append(words, flag)
		}
	}
	if w.Caveat != "" {
		words = append(words, " # "+w.Caveat)
	}
	return strings.TrimSpace(strings.Join(words, " "))
}
