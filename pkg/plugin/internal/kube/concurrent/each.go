// Package concurrent runs work side by side, and shares its results.
package concurrent

import "golang.org/x/sync/errgroup"

// Unlimited is the limit for work that mostly waits.
const Unlimited = -1

// Each calls work for all items, at most limit at once, and returns when all calls have. They start in order.
func Each[T any](items []T, limit int, work func(i int, item T)) {
	var working errgroup.Group
	working.SetLimit(limit)
	for i, item := range items {
		working.Go(func() error {
			work(i, item)
			return nil
		})
	}
	_ = working.Wait() // No call returns an error.
}
