package node

import corev1 "k8s.io/api/core/v1"

// container is one of a pod's containers, with its place in the pod's status.
type container struct {
	spec   corev1.Container
	status *corev1.ContainerStatus
	isInit bool
}

// containersOf returns the containers of a pod that has been accepted, in the order in which they start.
func containersOf(pod *corev1.Pod) []container {
	var containers []container
	for i, spec := range pod.Spec.InitContainers {
		containers = append(containers, container{spec, &pod.Status.InitContainerStatuses[i], true})
	}
	for i, spec := range pod.Spec.Containers {
		containers = append(containers, container{spec, &pod.Status.ContainerStatuses[i], false})
	}
	return containers
}

// fieldPath is how an event names the container.
func (c container) fieldPath() string {
	if c.isInit {
		return "spec.initContainers{" + c.spec.Name + "}"
	}
	return "spec.containers{" + c.spec.Name + "}"
}

// runsOnce reports whether it is an init container other than a sidecar.
func (c container) runsOnce() bool { return c.isInit && c.spec.RestartPolicy == nil }

func (c container) completed() bool {
	ended := c.status.State.Terminated
	return c.runsOnce() && ended != nil && ended.ExitCode == 0
}

// holdsUpOthers reports whether it is an init container that has yet to complete, or a sidecar that has yet to start.
func (c container) holdsUpOthers() bool {
	if c.runsOnce() {
		return !c.completed()
	}
	return c.isInit && c.status.ContainerID == ""
}
