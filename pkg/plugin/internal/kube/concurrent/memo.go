package concurrent

import "sync"

// Memo shares one result, or one error, among all who ask for a key. The zero value is ready to use.
type Memo[K comparable, V any] struct {
	calls sync.Map
}

// Do returns the result for key. Only the first caller's compute runs; the others wait for it.
func (m *Memo[K, V]) Do(key K, compute func() (V, error)) (V, error) {
	call, _ := m.calls.LoadOrStore(key, sync.OnceValues(compute))
	return call.(func() (V, error))()
}

// Clear forgets every result.
func (m *Memo[K, V]) Clear() { m.calls.Clear() }
