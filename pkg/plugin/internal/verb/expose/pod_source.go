package expose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// podSource is what exposing needs to know of its target, a Job or a Pod.
type podSource struct {
	cluster.Object
	ports    []declaredPort
	selector map[string]string
	// approximate is set when the selector could also match pods that the Job's own would not.
	approximate bool
	// indexes is the number of completions of an Indexed Job, and otherwise zero.
	indexes int32
	// subdomain is that of its pods.
	subdomain string
	// ended says why it will run no more, if so.
	ended  string
	failed bool
}

type declaredPort struct {
	container string
	// name is the pod's own name for the port, and serviceName ours.
	name, serviceName string
	number            int32
	protocol          corev1.Protocol
	onHost            bool
}

func (p declaredPort) String() string {
	text := fmt.Sprintf("%d/%s", p.number, p.protocol)
	if p.name != "" {
		text += " (" + p.name + ")"
	}
	return text
}

func (p declaredPort) matches(wanted intstr.IntOrString) bool {
	if wanted.Type == intstr.Int {
		return wanted.IntVal == p.number
	}
	return wanted.StrVal == p.name
}

func readPodSource(object cluster.Object) (s podSource, err error) {
	switch {
	case object.Is(cluster.Jobs):
		s, err = fromJob(object)
	case object.Is(cluster.Pods):
		s, err = fromPod(object)
	default:
		err = fmt.Errorf("only a Job or a Pod can be exposed, not a %s", object.GetKind())
	}
	if object.GetDeletionTimestamp() != nil {
		s.ended = "is being deleted"
	}
	return s, err
}

func fromJob(object cluster.Object) (podSource, error) {
	job, err := cluster.Decode[batchv1.Job](object)
	s := podSource{Object: object, ports: declaredPorts(job.Spec.Template.Spec, false)}
	selector, selectorErr := metav1.LabelSelectorAsMap(job.Spec.Selector)
	s.selector, s.subdomain = selector, job.Spec.Template.Spec.Subdomain
	if selectorErr != nil || len(selector) == 0 {
		// A Service has no expressions. The template's labels are the closest it can come.
		s.selector = job.Spec.Template.Labels
		s.approximate = true
	}
	if ptr.Deref(job.Spec.CompletionMode, "") == batchv1.IndexedCompletion {
		s.indexes = ptr.Deref(job.Spec.Completions, 0)
	}
	for _, condition := range job.Status.Conditions {
		terminal := condition.Type == batchv1.JobComplete || condition.Type == batchv1.JobFailed
		if terminal && condition.Status == corev1.ConditionTrue {
			s.ended, s.failed = "has finished", condition.Type == batchv1.JobFailed
		}
	}
	return s, err
}

// fromPod selects by a label of our own: any that the pod has, a later pod can have too.
func fromPod(object cluster.Object) (podSource, error) {
	pod, err := cluster.Decode[corev1.Pod](object)
	s := podSource{
		Object:    object,
		subdomain: pod.Spec.Subdomain,
		ports:     declaredPorts(pod.Spec, pod.Spec.HostNetwork),
		selector:  map[string]string{ownerLabel: string(pod.UID)},
	}
	if pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		s.ended, s.failed = "has finished", pod.Status.Phase == corev1.PodFailed
	}
	return s, err
}

// declaredPorts lists the ports of containers and native sidecars. hostPortsFilledIn
// says that the server has set every hostPort, as it does on a live pod with hostNetwork.
func declaredPorts(pod corev1.PodSpec, hostPortsFilledIn bool) []declaredPort {
	sidecars := slices.DeleteFunc(slices.Clone(pod.InitContainers), func(c corev1.Container) bool {
		return ptr.Deref(c.RestartPolicy, "") != corev1.ContainerRestartPolicyAlways
	})
	var ports []declaredPort
	for _, container := range slices.Concat(pod.Containers, sidecars) {
		for _, port := range container.Ports {
			protocol := cmp.Or(port.Protocol, corev1.ProtocolTCP)
			suffix := fmt.Sprint("-", port.ContainerPort)
			shared := slices.ContainsFunc(container.Ports, func(other corev1.ContainerPort) bool {
				return other.ContainerPort == port.ContainerPort &&
					cmp.Or(other.Protocol, corev1.ProtocolTCP) != protocol
			})
			if shared && protocol != corev1.ProtocolTCP {
				suffix += "-" + strings.ToLower(string(protocol))
			}
			ports = append(ports, declaredPort{
				container:   container.Name,
				name:        port.Name,
				serviceName: dnsLabel(container.Name, suffix),
				number:      port.ContainerPort,
				protocol:    protocol,
				onHost:      port.HostPort != 0 && !hostPortsFilledIn,
			})
		}
	}
	return ports
}

func (s podSource) portList() string {
	var names []string
	for _, port := range s.ports {
		names = append(names, port.String())
	}
	return cmp.Or(strings.Join(names, ", "), "no ports")
}
