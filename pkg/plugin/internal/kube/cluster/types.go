package cluster

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Resource is where the API serves a kind.
type Resource = schema.GroupVersionResource

// Type is a kind together with its resource, so that it can be used without discovery.
type Type struct {
	Resource schema.GroupVersionResource
	Kind     string
	// ClusterScoped is set for a kind whose objects have no namespace.
	ClusterScoped bool
}

// NewType returns the type that apiVersion serves as resource.
func NewType(apiVersion, kind, resource string) Type {
	version := schema.FromAPIVersionAndKind(apiVersion, kind).GroupVersion()
	return Type{Resource: version.WithResource(resource), Kind: kind}
}

// Types that more than one package refers to.
var (
	Namespaces             = NewType("v1", "Namespace", "namespaces").WithoutNamespace()
	Nodes                  = NewType("v1", "Node", "nodes").WithoutNamespace()
	Pods                   = NewType("v1", "Pod", "pods")
	Services               = NewType("v1", "Service", "services")
	VolumeClaims           = NewType("v1", "PersistentVolumeClaim", "persistentvolumeclaims")
	ConfigMaps             = NewType("v1", "ConfigMap", "configmaps")
	Secrets                = NewType("v1", "Secret", "secrets")
	ServiceAccounts        = NewType("v1", "ServiceAccount", "serviceaccounts")
	Events                 = NewType("v1", "Event", "events")
	ReplicationControllers = NewType("v1", "ReplicationController", "replicationcontrollers")
	Deployments            = NewType("apps/v1", "Deployment", "deployments")
	ReplicaSets            = NewType("apps/v1", "ReplicaSet", "replicasets")
	ControllerRevisions    = NewType("apps/v1", "ControllerRevision", "controllerrevisions")
	StatefulSets           = NewType("apps/v1", "StatefulSet", "statefulsets")
	DaemonSets             = NewType("apps/v1", "DaemonSet", "daemonsets")
	Jobs                   = NewType("batch/v1", "Job", "jobs")
	CronJobs               = NewType("batch/v1", "CronJob", "cronjobs")
	EndpointSlices         = NewType("discovery.k8s.io/v1", "EndpointSlice", "endpointslices")
	DeploymentConfigs      = NewType("apps.openshift.io/v1", "DeploymentConfig", "deploymentconfigs")
	ArgoRollouts           = NewType("argoproj.io/v1alpha1", "Rollout", "rollouts")
	KnativeServices        = NewType("serving.knative.dev/v1", "Service", "services")
)

// WithoutNamespace returns the type as a cluster-scoped one.
func (t Type) WithoutNamespace() Type {
	t.ClusterScoped = true
	return t
}

// GroupKind returns the type without its version.
func (t Type) GroupKind() schema.GroupKind {
	return schema.GroupKind{Group: t.Resource.Group, Kind: t.Kind}
}

// Ref names one object of this type.
func (t Type) Ref(namespace, name string) Ref {
	return Ref{APIVersion: t.Resource.GroupVersion().String(), Kind: t.Kind, Namespace: namespace, Name: name}
}

// Stub returns an object of this type that has nothing but a name.
func (t Type) Stub(namespace, name string) Object {
	stub := &unstructured.Unstructured{}
	stub.SetGroupVersionKind(t.Resource.GroupVersion().WithKind(t.Kind))
	if !t.ClusterScoped {
		stub.SetNamespace(namespace)
	}
	stub.SetName(name)
	return Object{Unstructured: stub, Resource: t.Resource}
}
