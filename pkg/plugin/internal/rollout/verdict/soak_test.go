package verdict

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
)

func TestAFailedLivenessProbeStartsTheSoakAgain(t *testing.T) {
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	at := func(second int) time.Time { return start.Add(time.Duration(second) * time.Second) }
	pods := []corev1.Pod{{
		ObjectMeta: metav1.ObjectMeta{UID: "own"},
		Status: corev1.PodStatus{
			Phase: corev1.PodRunning,
			Conditions: []corev1.PodCondition{
				{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(start)},
			},
		},
	}}
	const failedAt = 9
	for name, test := range map[string]struct {
		pod       types.UID
		message   string
		firstLook int
		overAt    int
	}{
		"during the wait":   {pod: "own", message: "Liveness probe failed: 404", overAt: 24},
		"before the wait":   {pod: "own", message: "Liveness probe failed: 404", firstLook: 20, overAt: 24},
		"long before":       {pod: "own", message: "Liveness probe failed: 404", firstLook: 60, overAt: 60},
		"in another pod":    {pod: "other", message: "Liveness probe failed: 404", overAt: 15},
		"a readiness probe": {pod: "own", message: "Readiness probe failed: 404", overAt: 15},
	} {
		t.Run(name, func(t *testing.T) {
			s := soak{length: 15 * time.Second}
			second := test.firstLook
			for ; second < 100; second++ {
				var events []corev1.Event
				if second >= failedAt {
					events = append(events, corev1.Event{
						InvolvedObject: corev1.ObjectReference{UID: test.pod},
						Message:        test.message,
						LastTimestamp:  metav1.NewTime(at(failedAt)),
					})
				}
				s.observe(pods, events, wait.Snapshot{Now: at(second)})
				if s.over(pods, false, at(second)) {
					break
				}
			}
			if second != test.overAt {
				t.Errorf("the soak ended at second %d, want %d", second, test.overAt)
			}
		})
	}
}
