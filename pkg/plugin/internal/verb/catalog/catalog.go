// Package catalog deletes the Service Catalog plans and classes that are withdrawn and unused.
package catalog

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

const apiVersion = "servicecatalog.k8s.io/v1beta1"

// Instances is the kind that holds plans. A cluster that serves it has Service Catalog.
var Instances = cluster.NewType(apiVersion, "ServiceInstance", "serviceinstances")

// scope is the cluster's half of the catalog, or the namespaced half. They differ only in their names.
type scope struct{ plans, classes cluster.Type }

var (
	clusterScope = scope{
		plans:   cluster.NewType(apiVersion, "ClusterServicePlan", "clusterserviceplans").WithoutNamespace(),
		classes: cluster.NewType(apiVersion, "ClusterServiceClass", "clusterserviceclasses").WithoutNamespace(),
	}
	namespaceScope = scope{
		plans:   cluster.NewType(apiVersion, "ServicePlan", "serviceplans"),
		classes: cluster.NewType(apiVersion, "ServiceClass", "serviceclasses"),
	}

	// PlanTypes are the kinds of plan.
	PlanTypes = []cluster.Type{clusterScope.plans, namespaceScope.plans}
	// NamespacedPlans is the one of them that lives in a namespace.
	NamespacedPlans = namespaceScope.plans
)

func scopeOf(namespace string) scope {
	if namespace == "" {
		return clusterScope
	}
	return namespaceScope
}

// classOf names a plan's class.
func classOf(plan cluster.Object) cluster.Object {
	e, _ := cluster.Decode[entry](plan) // Without a class the name is empty, and names nothing.
	return scopeOf(plan.GetNamespace()).classes.Stub(plan.GetNamespace(), e.className())
}

// ClassTypesOf returns the kinds of class that go with kinds of plan.
func ClassTypesOf(plans []cluster.Type) (classes []cluster.Type) {
	for _, s := range []scope{clusterScope, namespaceScope} {
		if slices.Contains(plans, s.plans) {
			classes = append(classes, s.classes)
		}
	}
	return classes
}

// isPlan reports whether object is a plan of either scope.
func isPlan(object cluster.Object) bool { return slices.ContainsFunc(PlanTypes, object.Is) }

// Plan is the engine's, with this verb's details.
type Plan = reconcile.Plan[Details]

// Result is the engine's, with this verb's details.
type Result = reconcile.Result[Details]

// Details is the verb's part of a report. Plans and classes go by their external names.
type Details struct {
	// Plan is left out for a class.
	Plan   string `json:"plan,omitempty"`
	Class  string `json:"class,omitempty"`
	Broker string `json:"broker,omitempty"`
	// Instances counts the holders. It is left out if they could not all be read.
	Instances *int     `json:"instances,omitempty"`
	Holders   []Holder `json:"holders,omitempty"`
	// Alternatives are the active plans of the class.
	Alternatives []string `json:"alternatives,omitempty"`
	// Kept says in a word why it stays: in use, has plans, offered, changed or terminating.
	Kept string `json:"kept,omitempty"`
}

// Holder is an instance that keeps a plan or class from being deleted.
type Holder struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Through lists the ways: reference, spec, externalProperties and inProgressProperties.
	Through     []string `json:"through"`
	Terminating bool     `json:"terminating,omitempty"`
}

type localRef struct {
	Name string `json:"name"`
}

// entry is a plan or a class, in either scope.
type entry struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metadata `json:"metadata"`
	Spec            struct {
		ExternalID      string   `json:"externalID"`
		ExternalName    string   `json:"externalName"`
		ClusterBroker   string   `json:"clusterServiceBrokerName"`
		Broker          string   `json:"serviceBrokerName"`
		ClusterClassRef localRef `json:"clusterServiceClassRef"`
		ClassRef        localRef `json:"serviceClassRef"`
	} `json:"spec"`
	Status struct {
		Withdrawn bool `json:"removedFromBrokerCatalog"`
	} `json:"status"`
}

type metadata struct {
	Namespace         string `json:"namespace"`
	Name              string `json:"name"`
	DeletionTimestamp string `json:"deletionTimestamp"`
}

func (e entry) isClass() bool { return e.Kind == scopeOf(e.Metadata.Namespace).classes.Kind }

func (e entry) broker() string { return cmp.Or(e.Spec.ClusterBroker, e.Spec.Broker) }

// className is the object name of a plan's class, or of the class itself.
func (e entry) className() string {
	if e.isClass() {
		return e.Metadata.Name
	}
	return cmp.Or(e.Spec.ClusterClassRef.Name, e.Spec.ClassRef.Name)
}
