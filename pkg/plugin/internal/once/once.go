// Package once shares the result of a call among everyone who asks for the same key.
package once

import "sync"

// Map remembers one result, or one error, per key. The zero value is ready to use.
type Map[K comparable, V any] struct {
	calls sync.Map
}

// Do returns the result for key. Only the first caller's compute runs; the others wait for it.
func (m *Map[K, V]) Do(key K, compute func() (V, error)) (V, error) {
	call, _ := m.calls.LoadOrStore(key, sync.OnceValues(compute))
	return call.(func() (V, error))()
}

// Clear forgets every result.
func (m *Map[K, V]) Clear() { m.calls.Clear() }
