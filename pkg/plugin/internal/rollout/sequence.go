package rollout

import (
	"fmt"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// sequencePrefix is followed by a source, in a label that holds its highest number. It stays readable in every release.
// kubectl rollout undo would put an annotation's older value back.
const sequencePrefix = "sequence.kubectl-deploy/"

// Sequence is a run's place among those of one pipeline. The zero value is none.
type Sequence struct {
	Source string
	Number uint64
}

// ParseSequence reads SOURCE=N.
func ParseSequence(text string) (Sequence, error) {
	source, digits, _ := strings.Cut(text, "=")
	number, err := strconv.ParseUint(digits, 10, 64)
	if err != nil {
		return Sequence{}, fmt.Errorf("%q is not of the form SOURCE=N, such as main=812", text)
	}
	if len(validation.IsQualifiedName(sequencePrefix+source)) > 0 {
		return Sequence{}, fmt.Errorf("the source %q must be at most 63 letters and digits, with - _ or . between them",
			source)
	}
	return Sequence{Source: source, Number: number}, nil
}

// refusal returns an error if a later run of the same source has been at the workload.
func (s Sequence) refusal(w workload.Workload) (reconcile.Finding, bool) {
	if s.Source == "" {
		return reconcile.Finding{}, false
	}
	stored, _ := strconv.ParseUint(
		w.Holder.GetLabels()[sequencePrefix+s.Source],
		10,
		64,
	) // Any other text bars nothing.
	return reconcile.Error(
		code.OlderSequence,
		w.Ref(),
		"this run is %s=%d, and the later %s=%d has shipped already",
		s.Source,
		s.Number,
		s.Source,
		stored,
	), stored > s.Number
}

func (s Sequence) store(holder cluster.Object) {
	if s.Source != "" {
		holder.Label(sequencePrefix+s.Source, strconv.FormatUint(s.Number, 10))
	}
}

// inSequence declines the step of a run that a later one has overtaken. A way back is always open.
func (s Sequence) inSequence(step Step, w workload.Workload) Step {
	refusal, overtaken := s.refusal(w)
	if overtaken && step.Reversal == nil && (step.Action == Write || step.has(Current)) {
		step.FirstSeen = nil
		step.decline(refusal)
	}
	return step
}
