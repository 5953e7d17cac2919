package wave

import (
	"context"
	"fmt"
	"sync/atomic"
)

// halt says why a run starts nothing more.
type halt struct {
	kind  haltKind
	cause string
}

type haltKind int

const (
	// refused is a run that has not begun.
	refused haltKind = iota + 1
	// failed is the one kind that --atomic takes back.
	failed
	// held is a run that a later call can go on with.
	held
)

// brake holds the first halt, which may come from any goroutine.
type brake struct{ first atomic.Pointer[halt] }

func (b *brake) halt(kind haltKind, format string, args ...any) {
	b.first.CompareAndSwap(nil, &halt{kind: kind, cause: fmt.Sprintf(format, args...)})
}

func (b *brake) halted() bool { return b.first.Load() != nil }

func (b *brake) haltedAs(kind haltKind) bool { return b.halted() && b.first.Load().kind == kind }

func (b *brake) cause() string { return b.first.Load().cause }

// goesOn notes an interrupt first, so that the failures which it causes do not count as the run's.
func (b *brake) goesOn(ctx context.Context) bool {
	if ctx.Err() != nil {
		b.halt(held, "the run was interrupted")
	}
	return !b.halted()
}

// inContext is for the end of a cause. A run in one context does not name it.
func inContext(name string) string {
	if name == "" {
		return ""
	}
	return " in context " + name
}
