package run

import (
	"context"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
)

// Confirmation is how a verb asks before it writes.
type Confirmation struct {
	// Question is given the number of targets that would change.
	Question func(pending int) string
	// Refusal says what a no means, such as "nothing was deleted".
	Refusal string
}

// Confirm shows the user a preview and asks a question. It returns an error unless the answer is yes.
type Confirm[D any] func(ctx context.Context, preview []reconcile.Result[D], question, refusal string) error

// Ask has the user agree to the changes in a preview, if it has any.
func (confirm Confirm[D]) Ask(ctx context.Context, c Confirmation, preview []reconcile.Result[D]) error {
	changing := 0
	for _, result := range preview {
		if len(result.Applied) > 0 {
			changing++
		}
	}
	if changing == 0 || ctx.Err() != nil {
		return nil
	}
	return confirm(ctx, preview, c.Question(changing), c.Refusal)
}
