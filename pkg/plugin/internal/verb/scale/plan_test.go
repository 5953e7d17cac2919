package scale

import (
	"fmt"
	"math"
	"testing"

	"k8s.io/utils/ptr"
	"pgregory.net/rapid"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/autoscaling"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

func TestMain(m *testing.M) {
	fixture.FixRandomness()
	m.Run()
}

func TestStep(t *testing.T) {
	for _, c := range []struct {
		step               string
		from, min, max, to int32
	}{
		{"+2", 3, 0, 99, 5},
		{"2", 3, 0, 99, 5},
		{"-5", 3, 0, 99, 0},
		{"+50%", 3, 0, 99, 5},
		{"+1%", 1, 0, 99, 2},
		{"-25%", 10, 0, 99, 7},
		{"-25%", 8, 0, 99, 6},
		{"+50%", 0, 0, 99, 0},
		{"+50%", 0, 2, 99, 2},
		{"+9", 3, 0, 5, 5},
		{"-9", 3, 1, 99, 1},
		{"+1", 10, 0, 5, 10},
		{"-1", 1, 3, 99, 1},
		{"0", 1, 3, 99, 1},
	} {
		step, err := ParseStep(c.step)
		step.Min = c.min
		step.Max = c.max
		if to, _ := step.apply(c.from); to != c.to || err != nil {
			t.Errorf("%d %s within %d..%d: got %d, %v; want %d", c.from, c.step, c.min, c.max, to, err, c.to)
		}
	}
}

func FuzzStep(f *testing.F) {
	for _, text := range []string{"+2", "-25%", "+2147483647%", "-2147483648", "4294967296", "1.5", "%", "--1"} {
		f.Add(text, int32(math.MaxInt32))
	}
	f.Fuzz(func(t *testing.T, text string, from int32) {
		step, err := ParseStep(text)
		if err != nil || from < 0 {
			return
		}
		if to, _ := step.apply(from); to < 0 || step.amount >= 0 && to < from || step.amount <= 0 && to > from {
			t.Errorf("%d by %s gave %d", from, text, to)
		}
	})
}

// planFor plans for objects[0], with objects[1] as its ScaledObject if there is one.
func planFor(objects []cluster.Object, mode Mode) Plan {
	o := observation{target: objects[0], layout: builtInLayout, counts: builtInLayout.countsOf(objects[0])}
	if len(objects) > 1 {
		o.scaledObjects = autoscaling.ByTarget{o.key(): {{Object: objects[1]}}}
	}
	return plan(o, Options{Mode: mode})
}

// Any park or restore may be killed after any of its writes. One whole restore must still bring everything back.
func TestNoKillLosesTheCount(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.Int32Range(0, 5).Draw(t, "count")
		objects := []cluster.Object{fixture.Object(t, fmt.Sprintf(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec: {replicas: %d}`, count))}
		pause := rapid.SampledFrom([]string{"no KEDA", "", "0", "2"}).Draw(t, "pause")
		if pause != "no KEDA" {
			objects = append(objects, autoscaling.ScaledObjects.Stub("", "web"))
			if pause != "" {
				objects[1].Annotate(kedaPause, pause)
			}
		}
		for _, mode := range rapid.SliceOfN(rapid.SampledFrom([]Mode{Park, Restore}), 1, 6).Draw(t, "runs") {
			changes := planFor(objects, mode).Changes
			made := rapid.IntRange(0, len(changes)).Draw(t, "writes")
			objects = fixture.Apply(t, objects, changes[:made])
			if made == len(changes) && len(planFor(objects, mode).Changes) > 0 {
				t.Fatalf("a second plan of mode %d is not empty", mode)
			}
		}
		objects = fixture.Apply(t, objects, planFor(objects, Restore).Changes)
		got := builtInLayout.countsOf(objects[0]).wanted
		if !ptr.Equal(got, &count) || len(objects[0].GetAnnotations()) > 0 {
			t.Fatalf("came back to %d with %v", *got, objects[0].GetAnnotations())
		}
		if len(objects) > 1 {
			left := objects[1].GetAnnotations()
			if left[kedaPause] != pause || left[pausedBefore] != "" {
				t.Fatalf("the ScaledObject is left with %v", left)
			}
		}
	})
}
