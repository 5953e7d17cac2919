package rollout

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

func FuzzSequence(f *testing.F) {
	for _, text := range []string{"main=0", "main=18446744073709551615", "a.b_c=007", "main=-1", "=1", "a/b=1"} {
		f.Add(text, uint64(7))
	}
	f.Fuzz(func(t *testing.T, text string, other uint64) {
		stored, err := ParseSequence(text)
		if err != nil {
			return
		}
		holder := cluster.Deployments.Stub("shop", "web")
		stored.store(holder)
		if problems := validation.ValidateLabels(holder.GetLabels(), nil); len(problems) > 0 {
			t.Fatal(problems)
		}
		w := workload.Workload{Object: holder, Holder: holder}
		if _, refused := (Sequence{Source: stored.Source, Number: other}).refusal(
			w,
		); refused != (other < stored.Number) {
			t.Errorf("%d after %s: refused is %t", other, text, refused)
		}
		if _, refused := (Sequence{Source: fmt.Sprint(stored.Source, "2"), Number: other}).refusal(w); refused {
			t.Errorf("another source is refused after %s", text)
		}
	})
}
