// Package workload knows where each kind keeps its pod template, which pods are its own, and when it is ready.
// It does no I/O.
package workload

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// ErrNoTemplate means that an object has no pod template that could be rolled out.
var ErrNoTemplate = errors.New("has no pod template that can be changed")

// Workload is an object that runs pods from a template.
type Workload struct {
	cluster.Object
	// Holder has the template: the workload itself, or the object that an Argo Rollout refers to.
	Holder cluster.Object
	// Containers lists init containers first.
	Containers []Container
	Template   Template
}

// Container is one container of a template.
type Container struct {
	Name, Image string
	PullPolicy  corev1.PullPolicy
	Init        bool
	// Index is the container's place in its own list.
	Index int
}

// Blank reports whether the container has no image yet. DeploymentConfigs often use a space for that.
func (c Container) Blank() bool { return strings.TrimSpace(c.Image) == "" }

// Placeholder reports whether the image only stands for the one that Istio's injector will put in each pod.
func (c Container) Placeholder() bool { return c.Image == "auto" }

// Template is the part of a pod template that the verbs read.
type Template struct {
	Metadata struct {
		Name        string            `json:"name"`
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations"`
	} `json:"metadata"`
	Spec struct {
		InitContainers     []templateContainer           `json:"initContainers"`
		Containers         []templateContainer           `json:"containers"`
		ServiceAccountName string                        `json:"serviceAccountName"`
		ImagePullSecrets   []corev1.LocalObjectReference `json:"imagePullSecrets"`
		Volumes            []templateVolume              `json:"volumes"`
		NodeSelector       map[string]string             `json:"nodeSelector"`
		// Of these two, it matters only whether they are there.
		Tolerations []struct{} `json:"tolerations"`
		Affinity    struct {
			NodeAffinity *struct{} `json:"nodeAffinity"`
		} `json:"affinity"`
	} `json:"spec"`
}

type templateVolume struct {
	Name  string                    `json:"name"`
	Image *corev1.ImageVolumeSource `json:"image"`
}

type templateContainer struct {
	Name            string            `json:"name"`
	Image           string            `json:"image"`
	ImagePullPolicy corev1.PullPolicy `json:"imagePullPolicy"`
	Command         []string          `json:"command"`
	Args            []string          `json:"args"`
	Env             []struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	} `json:"env"`
}

var podTemplates = cluster.NewType("v1", "PodTemplate", "podtemplates")

// TemplateSource names the object that holds an Argo Rollout's template, if it has a workloadRef.
func TemplateSource(object cluster.Object) (cluster.Object, bool) {
	ref, _ := cluster.Decode[cluster.Ref](object, "spec", "workloadRef")
	for _, t := range []cluster.Type{cluster.Deployments, cluster.ReplicaSets, podTemplates} {
		if object.Is(cluster.ArgoRollouts) && ref.Kind == t.Kind && ref.Name != "" {
			return t.Stub(object.GetNamespace(), ref.Name), true
		}
	}
	return cluster.Object{}, false
}

// Read returns object as a workload whose template is in holder.
func Read(object, holder cluster.Object) (Workload, error) {
	template, err := cluster.Decode[Template](holder, TemplatePath(holder)...)
	if err != nil {
		return Workload{}, err
	}
	if len(template.Spec.Containers) == 0 || holder.Is(cluster.Jobs) {
		return Workload{}, fmt.Errorf("this %s %w", holder.GetKind(), ErrNoTemplate)
	}
	return Workload{Object: object, Holder: holder, Template: template, Containers: template.containers()}, nil
}

// ContainersOfJob returns those of a Job, which is no Workload, as its template cannot be changed.
func ContainersOfJob(job cluster.Object) []Container {
	template, _ := cluster.Decode[Template](job, TemplatePath(job)...) // The server has checked it.
	return template.containers()
}

func (t Template) containers() (containers []Container) {
	for i, c := range t.Spec.InitContainers {
		containers = append(containers, Container{
			Name:       c.Name,
			Image:      c.Image,
			PullPolicy: c.ImagePullPolicy,
			Init:       true,
			Index:      i,
		})
	}
	for i, c := range t.Spec.Containers {
		// Knative lets a container go unnamed, and calls it this in the pod.
		containers = append(containers, Container{
			Name:       cmp.Or(c.Name, "user-container"),
			Image:      c.Image,
			PullPolicy: c.ImagePullPolicy,
			Index:      i,
		})
	}
	return containers
}

// TemplatePath returns where an object keeps its pod template.
func TemplatePath(holder cluster.Object) []string {
	if holder.Is(podTemplates) {
		return []string{"template"}
	}
	if _, scheduled, _ := unstructured.NestedFieldNoCopy(holder.Object, "spec", "jobTemplate"); scheduled {
		return []string{"spec", "jobTemplate", "spec", "template"}
	}
	return []string{"spec", "template"}
}

// RefersToTemplate reports whether another object holds the template.
func (w Workload) RefersToTemplate() bool { return w.Holder.Resource != w.Resource }

// Container finds a container by name.
func (w Workload) Container(name string) (Container, bool) {
	i := slices.IndexFunc(w.Containers, func(c Container) bool { return c.Name == name })
	if i < 0 {
		return Container{}, false
	}
	return w.Containers[i], true
}

// Annotations returns the workload's annotations, over those of the template's holder.
func (w Workload) Annotations() map[string]string {
	if !w.RefersToTemplate() {
		return w.GetAnnotations()
	}
	merged := map[string]string{}
	maps.Copy(merged, w.Holder.GetAnnotations())
	maps.Copy(merged, w.GetAnnotations())
	return merged
}

// Paused reports whether the workload has been told not to roll out.
func Paused(object cluster.Object) bool {
	paused, _, _ := unstructured.NestedBool(object.Object, "spec", "paused")
	return paused
}

// SetImage changes one container's image in holder.
func SetImage(holder cluster.Object, container Container, image string) error {
	list := "containers"
	if container.Init {
		list = "initContainers"
	}
	return holder.SetInList(append(TemplatePath(holder), "spec", list), container.Index, image, "image")
}

// SameTemplate reports whether two states of an object ask for the same pods, however they spell that.
func SameTemplate(a, b cluster.Object) bool {
	before, _, _ := unstructured.NestedFieldNoCopy(a.Object, TemplatePath(a)...)
	after, _, _ := unstructured.NestedFieldNoCopy(b.Object, TemplatePath(b)...)
	return equality.Semantic.DeepEqual(before, after) || isRespelt(a) && TemplateHash(a) == TemplateHash(b)
}

// isRespelt picks the kind whose controller writes its template back in Kubernetes' own spelling, as 1 for 1000m.
func isRespelt(holder cluster.Object) bool { return holder.Is(cluster.ArgoRollouts) }

// TemplateHash returns a short fingerprint of an object's pod template.
func TemplateHash(holder cluster.Object) string {
	if isRespelt(holder) {
		if typed, err := cluster.Decode[corev1.PodTemplateSpec](holder, TemplatePath(holder)...); err == nil {
			return hashOf(typed)
		}
	}
	return literalHash(holder)
}

// HasTemplate reports whether a stored fingerprint is that of an object's template.
// Earlier releases took that of an Argo Rollout from its literal text too.
func HasTemplate(holder cluster.Object, hash string) bool {
	return hash == literalHash(holder) || isRespelt(holder) && hash == TemplateHash(holder)
}

func literalHash(holder cluster.Object) string {
	template, _, _ := unstructured.NestedFieldNoCopy(holder.Object, TemplatePath(holder)...)
	return hashOf(template)
}

func hashOf(template any) string {
	text, _ := json.Marshal(template) // It was decoded from JSON.
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}
