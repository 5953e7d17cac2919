package node

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-deploy/kubectl-deploy/hack/sandbox/registry"
)

const (
	// maxRestartsShown is where restart counts stop, so that a test can wait for the number.
	maxRestartsShown = 5
	// unseenFromRestart is the restart from which a container that is never Ready crashes before the kubelet has seen
	// it run. Whoever looks at such a crash loop from then on finds CrashLoopBackOff.
	unseenFromRestart = 3
	// collectedAtRestart is the restart at which the recorded kubelet lost the last state of an OOM-killed container.
	collectedAtRestart = 3
)

const (
	startError = "failed to create containerd task: failed to create shim task: OCI runtime create failed: " +
		`runc create failed: unable to start container process: exec: "/app/server": ` +
		"stat /app/server: no such file or directory: unknown"
	probeRefused  = `Get "http://%[1]s:8080/healthz": dial tcp %[1]s:8080: connect: connection refused`
	overLimit     = `Container %s exceeded its local ephemeral storage limit "1Mi". `
	probeNotFound = "HTTP probe failed with statuscode: 404"
)

// advanceContainer takes a container to its next state. Like each step below, it returns how long that state lasts.
func (w *podWorker) advanceContainer(ctx context.Context, c container) time.Duration {
	state := stateName(c.status.State)
	failed := state == "terminated" || state == "RunContainerError"
	_, isTask := w.taskLength(c)
	switch {
	case isTask && state == "running":
		return w.endTask(c)
	case isTask && state == "terminated":
		return settled
	case c.completed() || w.pod.Annotations[PausesAt] == fmt.Sprint(c.status.RestartCount, " ", state):
		return settled
	case state == "running":
		return w.keepRunning(ctx, c)
	case state == "ErrImagePull":
		return w.backOffPulling(ctx, c)
	case failed && c.status.RestartCount > 0: // The first restart comes at once.
		return w.backOffRestarting(ctx, c)
	default:
		return w.create(ctx, c)
	}
}

// create makes a new container, if its image and its variables can be had, and starts it.
func (w *podWorker) create(ctx context.Context, c container) time.Duration {
	imageID, pulled := w.pullImage(ctx, c)
	if !pulled {
		return w.retryPause()
	}
	if err := w.checkEnvironment(ctx, w.pod, c.spec); err != nil {
		w.warn(ctx, c.fieldPath(), "Failed", "Error: %v", err)
		setState(c.status, waiting("CreateContainerConfigError", err.Error()))
		return w.retryPause()
	}
	if c.status.ContainerID != "" {
		c.status.RestartCount = min(c.status.RestartCount+1, maxRestartsShown)
	}
	c.status.ImageID = imageID
	c.status.ContainerID = fmt.Sprintf("containerd://%x", sha256.Sum256([]byte(rand.Text())))
	w.inform(ctx, c.fieldPath(), "Created", "Created container: %s", c.spec.Name)
	if w.willCrash(c) && w.behaviourOf(c.status).Failure == registry.NoSuchProgram {
		return w.failToStart(ctx, c)
	}
	return w.start(ctx, c)
}

func (w *podWorker) willCrash(c container) bool {
	return c.status.RestartCount < w.behaviourOf(c.status).Crashes || slices.Contains(c.spec.Args, CrashArgument)
}

func (w *podWorker) failToStart(ctx context.Context, c container) time.Duration {
	w.warn(ctx, c.fieldPath(), "Failed", "Error: %s", startError)
	terminate(w.pod, c.status, 128, "StartError")
	c.status.State.Terminated.Message = startError
	c.status.State.Terminated.StartedAt = metav1.Unix(0, 0)
	setState(c.status, waiting("RunContainerError", startError))
	return backOff
}

func (w *podWorker) start(ctx context.Context, c container) time.Duration {
	behaviour := w.behaviourOf(c.status)
	crashes := w.willCrash(c)
	crashesUnready := crashes && behaviour.UpFor == 0
	w.inform(ctx, c.fieldPath(), "Started", "Started container %s", c.spec.Name)
	setState(c.status, corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: nodeTime(w.pod)}})
	c.status.Started = ptr.To(true)
	if length, isTask := w.taskLength(c); isTask {
		c.status.Ready = true
		return length
	}
	if behaviour.StartsIn > 0 && !crashes {
		return behaviour.StartsIn
	}
	c.status.Ready = !c.runsOnce() && !behaviour.Unready && !crashesUnready
	if !c.status.Ready && !c.runsOnce() {
		w.warn(ctx, c.fieldPath(), "Unhealthy", "Readiness probe failed: "+probeRefused, w.pod.Status.PodIP)
	}
	if behaviour.Failure == registry.OutOfMemory && c.status.RestartCount == collectedAtRestart {
		c.status.LastTerminationState = corev1.ContainerState{}
	}
	switch {
	case crashesUnready && c.status.RestartCount >= unseenFromRestart:
		w.crash(ctx, c)
		return w.backOffRestarting(ctx, c)
	case crashes:
		return cmp.Or(behaviour.UpFor, moment)
	case c.runsOnce():
		return w.becomeReady(c)
	case behaviour.Unready:
		return w.retryPause()
	default:
		return settled
	}
}

func (w *podWorker) keepRunning(ctx context.Context, c container) time.Duration {
	switch {
	case w.willCrash(c):
		return w.crash(ctx, c)
	case w.behaviourOf(c.status).Unready:
		w.warn(ctx, c.fieldPath(), "Unhealthy", "Readiness probe failed: %s", probeNotFound)
		return w.retryPause()
	default:
		return w.becomeReady(c)
	}
}

// becomeReady ends a container's start, which is all that an init container has to do.
func (w *podWorker) becomeReady(c container) time.Duration {
	if c.runsOnce() {
		terminate(w.pod, c.status, 0, "Completed")
	}
	c.status.Ready = true
	return settled
}

func (w *podWorker) crash(ctx context.Context, c container) time.Duration {
	behaviour := w.behaviourOf(c.status)
	switch behaviour.Failure {
	case registry.LivenessKills:
		return w.killUnhealthy(ctx, c)
	case registry.FillsDisk:
		finish(w.pod, 137)
		w.pod.Status.Reason = "Evicted"
		w.pod.Status.Message = fmt.Sprintf(overLimit, c.spec.Name)
		return settled
	case registry.OutOfMemory:
		terminate(w.pod, c.status, 137, "OOMKilled")
	default:
		terminate(w.pod, c.status, cmp.Or(behaviour.ExitCode, 1), "Error")
	}
	return moment
}

// killUnhealthy kills a container and goes on in the same step, so that its status never shows it terminated.
func (w *podWorker) killUnhealthy(ctx context.Context, c container) time.Duration {
	w.warn(ctx, c.fieldPath(), "Unhealthy", "Liveness probe failed: %s", probeNotFound)
	w.inform(ctx, c.fieldPath(), "Killing", "Container %s failed liveness probe, will be restarted", c.spec.Name)
	terminate(w.pod, c.status, 143, "Error")
	// The recorded kubelet backed off only after these restarts. After the others the pod stayed Ready.
	if c.status.RestartCount == 3 || c.status.RestartCount == maxRestartsShown {
		return w.backOffRestarting(ctx, c)
	}
	return w.create(ctx, c)
}

func (w *podWorker) backOffRestarting(ctx context.Context, c container) time.Duration {
	pod := fmt.Sprintf("%s_%s(%s)", w.pod.Name, w.pod.Namespace, w.pod.UID)
	w.warn(ctx, c.fieldPath(), "BackOff", "Back-off restarting failed container %s in pod %s", c.spec.Name, pod)
	message := fmt.Sprintf("back-off %s restarting failed container=%s pod=%s",
		reportedCrashPause(c.status.RestartCount), c.spec.Name, pod)
	setState(c.status, waiting("CrashLoopBackOff", message))
	return crashPause(c.status.RestartCount)
}
