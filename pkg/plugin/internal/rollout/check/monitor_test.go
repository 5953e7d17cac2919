package check

import (
	"context"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// script gives each pod's outcomes in turn, as P, F or U, and then repeats the last.
type script struct {
	mu       sync.Mutex
	outcomes map[string]string
	calls    int
}

func (s *script) Measure(_ context.Context, c Check, subject Subject) Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	pod := subject.Pods[0].Name
	left := s.outcomes[pod]
	s.calls++
	if len(left) > 1 {
		s.outcomes[pod] = left[1:]
	}
	return c.result().because(map[byte]Outcome{'P': Passed, 'F': Failed, 'U': Unknown}[left[0]], "scripted")
}

func readyPods(names ...string) []corev1.Pod {
	pods := make([]corev1.Pod, len(names))
	for i, name := range names {
		pods[i].Name, pods[i].UID = name, types.UID(name)
		pods[i].Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	}
	return pods
}

// monitor looks four times a second, with a soak of five, until there is a result or a minute has passed.
func monitor(t *testing.T, c Check, s *script) (result Result, took time.Duration) {
	const soak = 5 * time.Second
	synctest.Test(t, func(t *testing.T) {
		m, start := NewMonitor(t.Context(), s, cluster.Ref{}, []Check{c}, soak), time.Now()
		view := View{NewPods: readyPods("a", "b")}
		if s.outcomes["old"] != "" {
			view.OldPods = readyPods("old")
		}
		for result.Outcome = Unknown; result.Outcome == Unknown && took < time.Minute; took = time.Since(start) {
			view.Now, view.Soaked = time.Now(), took >= soak
			result = m.Look(view)[0]
			time.Sleep(250 * time.Millisecond)
		}
		m.Pause(nil)
	})
	return result, took
}

func TestWhatRepeatedAnswersComeTo(t *testing.T) {
	for answers, want := range map[string]Outcome{
		"P": Passed, "FP": Passed, "FFP": Passed, "PPPPFP": Passed, "UUUUUUUUUUP": Passed,
		"F": Failed, "PPPPF": Failed, "FPFPF": Failed, "FUFUF": Failed,
		"U": Unknown, "FFU": Unknown, "PPPU": Unknown,
	} {
		got, took := monitor(
			t,
			Check{Name: "c", Kind: KindHTTP},
			&script{outcomes: map[string]string{"a": "P", "b": answers}},
		)
		if got.Outcome != want || want == Passed && took < 5*time.Second {
			t.Errorf("%s: got %s after %s, want %s", answers, got.Outcome, took, want)
		}
	}
}

func TestAFailureNeedNotWaitForTheSoak(t *testing.T) {
	s := &script{outcomes: map[string]string{"a": "F", "b": "F"}}
	if got, took := monitor(t, Check{Name: "c", Kind: KindHTTP}, s); got.Outcome != Failed || took >= 5*time.Second {
		t.Errorf("got %s after %s", got.Outcome, took)
	}
}

func TestAJobRunsOnceUnlessItIsCutShort(t *testing.T) {
	for answers, want := range map[string]Outcome{"P": Passed, "F": Failed, "UP": Passed} {
		s := &script{outcomes: map[string]string{"a": answers}}
		got, took := monitor(t, Check{Name: "c", Kind: KindJob}, s)
		if got.Outcome != want || s.calls != len(answers) || took < 5*time.Second {
			t.Errorf("%s: got %s after %s and %d runs", answers, got.Outcome, took, s.calls)
		}
	}
}

func TestTheOldPodsAreAskedBeforeAFailureCounts(t *testing.T) {
	for _, c := range []struct {
		check Check
		old   string
		want  bool
	}{
		{Check{Kind: KindHTTP}, "F", true},
		{Check{Kind: KindHTTP}, "FP", false},
		{Check{Kind: KindHTTP}, "U", false},
		{Check{Kind: KindMetric, Metric: Metric{Query: `errors{pod=~"${pods}"}`}}, "F", true},
		{Check{Kind: KindMetric, Metric: Metric{Query: "errors"}}, "F", false},
	} {
		got, _ := monitor(t, c.check, &script{outcomes: map[string]string{"a": "F", "b": "F", "old": c.old}})
		if got.Outcome != Failed || got.FailsOnOldPods != c.want {
			t.Errorf("%+v with old pods that give %s: got %+v", c.check, c.old, got)
		}
	}
}

func TestTheTrial(t *testing.T) {
	for answers, want := range map[string]string{
		"P P": "", "FP P": "", "F P": "", "U P": "",
		"F F": "warning CheckFailsAlready", "U F": "warning CheckFailsAlready", "U U": "error CheckBroken",
	} {
		synctest.Test(t, func(t *testing.T) {
			first, second, _ := strings.Cut(answers, " ")
			s := &script{outcomes: map[string]string{"a": first, "b": second}}
			trial := Try(t.Context(), s, nil, []Check{{Name: "c", Kind: KindHTTP}}, Subject{Pods: readyPods("a", "b")})
			got := ""
			for _, finding := range trial.Findings {
				got += string(finding.Severity) + " " + string(finding.Code)
			}
			if got != want || (len(trial.Failing) > 0) != strings.HasPrefix(want, "warning") {
				t.Errorf("%s: got %q, and %v failing", answers, got, trial.Failing)
			}
		})
	}
}
