package node

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// moment is the length of a state that a kubelet leaves as soon as it looks again.
	moment = 100 * time.Millisecond
	// backOff stands for the kubelet's back-off, which starts at ten seconds.
	backOff = 300 * time.Millisecond
	// longestBackOff keeps pods that never get well from loading the machine.
	longestBackOff = 10 * time.Second
	// settled is the pause of a container that has no next state.
	settled time.Duration = 0
)

// nodeTime is what the node takes the time to be when it reports on a pod.
func nodeTime(pod *corev1.Pod) metav1.Time {
	offset, _ := time.ParseDuration(pod.Annotations[Clock])
	return metav1.NewTime(time.Now().Add(offset))
}

// retryPause is the time between tries at a mount, a pull or a probe. It grows with the pod's age.
func (w *podWorker) retryPause() time.Duration {
	return min(max(time.Since(w.firstSeen)/10, backOff), longestBackOff)
}

// crashPause is how long a container really stays in CrashLoopBackOff.
func crashPause(restarts int32) time.Duration {
	if restarts >= maxRestartsShown {
		return longestBackOff
	}
	return backOff
}

// reportedCrashPause is how long a kubelet would keep it there.
func reportedCrashPause(restarts int32) time.Duration {
	return 5 * time.Second << restarts
}
