package verdict

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

const timedOutAt = int(replayTimeout / time.Second)

func TestKubeletRecordings(t *testing.T) {
	const fatal = `"log":["FATAL: DATABASE_URL is not set"]`
	cases := map[string]struct {
		want     judged
		evidence []string
	}{
		"healthy":                {judged{workload.Done, 77, false}, nil},
		"two-restarts-then-fine": {judged{workload.Done, 122, false}, nil},
		"exits-at-once":          {judged{workload.Failed, 120, true}, []string{`"exitCode":3`, `"restarts":3`, fatal}},
		"exits-after-8s":         {judged{workload.Failed, 99, true}, []string{`"restarts":3`, fatal}},
		"init-exits":             {judged{workload.Failed, 76, true}, []string{`"container":"migrate"`, fatal}},
		"liveness-kills": {judged{workload.Failed, 54, true},
			[]string{`"exitCode":143`, "Liveness probe failed"}},
		"out-of-memory":         {judged{workload.Failed, 119, true}, []string{`"exitReason":"OOMKilled"`}},
		"no-such-program":       {judged{workload.Failed, 122, true}, []string{"/app/server: no such file"}},
		"unknown-tag":           {judged{workload.Failed, 62, true}, []string{"ErrImagePull"}},
		"wrong-platform":        {judged{workload.Failed, 92, true}, []string{"no match for platform"}},
		"missing-configmap-key": {judged{workload.Failed, 70, false}, []string{`configmap \"gone\" not found`}},
		"missing-secret-volume": {judged{workload.Failed, 24, false}, []string{`secret \"gone\" not found`}},
		// This recording ends before the third restart.
		"exits-with-probe": {judged{workload.TimedOut, timedOutAt, true}, []string{`"restarts":2`, fatal}},
		"never-ready":      {judged{workload.TimedOut, timedOutAt, true}, []string{"statuscode: 404"}},
		"unschedulable":    {judged{workload.TimedOut, timedOutAt, false}, []string{"1 Insufficient cpu"}},
	}
	files, _ := filepath.Glob("../../../../../hack/recorded/kubelet/*.yaml")
	if len(files) != len(cases) {
		t.Fatalf("%d recordings for %d cases", len(files), len(cases))
	}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".yaml")
		got, result := (&replay{recording: readRecording(t, file)}).run(t, DefaultLimits, name == "unknown-tag")
		found, _ := json.Marshal(result.Evidence)
		if got != cases[name].want || len(result.Evidence) != min(len(cases[name].evidence), 1) {
			t.Errorf("%s: got %+v, want %+v: %s\n%s", name, got, cases[name].want, result.Message, found)
		}
		for _, part := range cases[name].evidence {
			if !strings.Contains(string(found), part) {
				t.Errorf("%s: no %s in %s", name, part, found)
			}
		}
	}
}

func readRecording(t *testing.T, file string) (r recording) {
	t.Helper()
	text, err := os.ReadFile(file)
	if err == nil {
		err = yaml.Unmarshal(text, &r)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// timeline makes a recording from lines of "SECONDS APP [SIDECAR]". Each container is
// given as RESTARTS:STATE, where the state is up or a reason for waiting. The sidecar is up by default.
func timeline(lines ...string) (r recording) {
	for _, line := range lines {
		var s sample
		words := append(strings.Fields(line), "0:up")
		_, _ = fmt.Sscan(words[0], &s.At)
		s.Status.Phase = corev1.PodPending
		s.Status.Conditions = map[corev1.PodConditionType]string{corev1.PodReady: "True"}
		for i, name := range []string{"app", "sidecar"} {
			restarts, state, _ := strings.Cut(words[i+1], ":")
			status := corev1.ContainerStatus{Name: name, Ready: state == "up"}
			_, _ = fmt.Sscan(restarts, &status.RestartCount)
			if status.RestartCount > 0 || state == "CrashLoopBackOff" {
				status.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 1}
			}
			if status.Ready {
				status.State.Running = &corev1.ContainerStateRunning{}
			} else {
				status.State.Waiting = &corev1.ContainerStateWaiting{Reason: state}
				s.Status.Conditions[corev1.PodReady] = "False"
			}
			s.Status.ContainerStatuses = append(s.Status.ContainerStatuses, status)
		}
		r.Timeline = append(r.Timeline, s)
	}
	return r
}

func TestVerdicts(t *testing.T) {
	const backOff = ":CrashLoopBackOff"
	slowMount := timeline("1 0:ContainerCreating", "60 0:up")
	slowMount.Events = []corev1.Event{{Reason: "FailedMount", Message: "driver name ebs.csi.aws.com not found"}}
	for name, c := range map[string]struct {
		replay
		grace time.Duration
		want  judged
	}{
		"a restart starts the soak again": {
			replay: replay{recording: timeline("1 0:up", "10 1:up")},
			want:   judged{workload.Done, 25, false},
		},
		"a node whose clock is behind does not shorten it": {
			replay: replay{recording: timeline("1 0:ContainerCreating", "10 0:up"), nodeClock: -time.Hour},
			want:   judged{workload.Done, 24, false},
		},
		"nor does one that is ahead lengthen it": {
			replay: replay{recording: timeline("1 0:ContainerCreating", "10 0:up"), nodeClock: time.Hour},
			want:   judged{workload.Done, 25, false},
		},
		"a pod that has been up passes at once, whatever it did before": {
			replay: replay{recording: timeline("-600 7:up")},
			want:   judged{workload.Done, 0, false},
		},
		"a soak that has begun outlasts the timeout": {
			replay: replay{recording: timeline("1 0:ContainerCreating", "235 0:up")},
			want:   judged{workload.Done, 250, false},
		},
		"a watch that stalls during the soak hides no crash": {
			replay: replay{recording: timeline("1 0:up", "9 1"+backOff, "20 3"+backOff), stallsAt: 3 * time.Second},
			want:   judged{workload.Failed, 20, true},
		},
		"two restarts and a long back-off": {
			replay: replay{recording: timeline("1 1"+backOff, "12 2"+backOff, "38 2:up")},
			want:   judged{workload.Done, 53, false},
		},
		"a sidecar that recovers within the grace": {
			replay: replay{recording: timeline("1 0:up 1"+backOff, "30 0:up 3"+backOff, "150 0:up 4:up")},
			grace:  5 * time.Minute,
			want:   judged{workload.Done, 165, false},
		},
		"a sidecar that does not": {
			replay: replay{recording: timeline("1 0:up 1"+backOff, "30 0:up 3"+backOff, "150 0:up 4:up")},
			want:   judged{workload.Failed, 50, false},
		},
		"a sidecar that is killed and is back at once, again and again": {
			replay: replay{recording: timeline("1 0:up 2:up", "10 0:up 3:up", "22 0:up 4:up", "34 0:up 5:up")},
			want:   judged{workload.Failed, 34, false},
		},
		"one failed pull and a slow retry": {
			replay: replay{recording: timeline("1 0:ErrImagePull", "12 0:ImagePullBackOff", "60 0:up")},
			want:   judged{workload.Done, 75, false},
		},
		"pulls that fail although the registry has the image": {
			replay: replay{recording: timeline("1 0:ErrImagePull", "2 0:ImagePullBackOff", "3 0:ErrImagePull",
				"4 0:ImagePullBackOff", "5 0:ErrImagePull")},
			want: judged{workload.Failed, 5, false},
		},
		"a registry that is down": {
			replay: replay{recording: timeline("1 0:RegistryUnavailable", "2 0:ImagePullBackOff",
				"3 0:RegistryUnavailable", "4 0:ImagePullBackOff", "5 0:RegistryUnavailable")},
			want: judged{workload.Failed, 5, false},
		},
		"a bad signature": {
			replay: replay{recording: timeline("1 0:SignatureValidationFailed", "2 0:ImagePullBackOff",
				"3 0:SignatureValidationFailed", "4 0:ImagePullBackOff", "5 0:SignatureValidationFailed")},
			want: judged{workload.Failed, 5, true},
		},
		"an image that cannot be inspected": {
			replay: replay{recording: timeline("1 0:ImageInspectError")},
			want:   judged{workload.Failed, 21, false},
		},
		"a storage driver that is late": {
			replay: replay{recording: slowMount},
			want:   judged{workload.Done, 75, false},
		},
		"a pod that is never made": {
			replay: replay{recording: timeline("9999 0:up")},
			want:   judged{workload.TimedOut, timedOutAt, false},
		},
	} {
		limits := DefaultLimits
		limits.Grace = max(limits.Grace, c.grace)
		if got, result := c.run(t, limits, false); got != c.want {
			t.Errorf("%s: got %+v, want %+v: %s", name, got, c.want, result.Message)
		}
	}
}
