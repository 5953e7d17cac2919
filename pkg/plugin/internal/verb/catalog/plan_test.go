package catalog

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

func TestMain(m *testing.M) {
	fixture.FixRandomness()
	m.Run()
}

// Fixtures are written in the cluster's spelling, and respelt for a namespace.
func object(t fixture.T, namespace, kind, name, rest string) cluster.Object {
	text := fmt.Sprintf(`
apiVersion: %s
kind: %s
metadata: {name: %s, namespace: %q}
%s`, apiVersion, kind, name, namespace, rest)
	if namespace != "" {
		text = strings.NewReplacer("clusterService", "service", "ClusterService", "Service").Replace(text)
	}
	return fixture.Object(t, text)
}

func class(t fixture.T, namespace, name string) cluster.Object {
	return object(t, namespace, "ClusterServiceClass", name, fmt.Sprintf(`
spec: {externalID: %s-id, externalName: %[1]s-name}
status: {removedFromBrokerCatalog: true}`, name))
}

func servicePlan(t fixture.T, namespace, name, externalName, class string, withdrawn bool) cluster.Object {
	return object(t, namespace, "ClusterServicePlan", name, fmt.Sprintf(`
spec: {externalID: %s-id, externalName: %s, clusterServiceClassRef: {name: %s}}
status: {removedFromBrokerCatalog: %t}`, name, externalName, class, withdrawn))
}

func deletes(t fixture.T, target cluster.Object, classes, plans, instances []cluster.Object) (bool, Details) {
	decoded, _ := cluster.Decode[entry](target)
	classEntries, _ := cluster.DecodeAll[entry](classes)
	planEntries, _ := cluster.DecodeAll[entry](plans)
	holders, err := cluster.DecodeAll[instance](instances)
	if err != nil {
		t.Fatalf("%v", err)
	}
	found := newIndex(scopeOf(target.GetNamespace()), classEntries, planEntries, holders)
	p := plan(observation{Object: target, entry: decoded, index: found})
	return len(p.Changes) > 0, p.Data
}

func TestWhatHoldsAPlan(t *testing.T) {
	const byName = "spec: {clusterServicePlanExternalName: small, clusterServiceClassExternalName: "
	for _, c := range []struct {
		name, instance, through string
		replaced, classGone     bool
	}{
		{name: "nothing", instance: "spec: {}\nstatus: {externalProperties: {clusterServicePlanExternalID: ''}}"},
		{name: "a reference", instance: "spec: {clusterServicePlanRef: {name: old}}", through: "reference"},
		{name: "an object name", instance: "spec: {clusterServicePlanName: old}", through: "spec"},
		{name: "an ID", instance: "spec: {clusterServicePlanExternalID: old-id}", through: "spec"},
		{name: "an ID is not a name", instance: "spec: {clusterServicePlanExternalID: old}"},
		{name: "an external name", instance: byName + "db-name}", through: "spec"},
		{name: "in another class", instance: byName + "cache-name}"},
		{name: "that an active plan has too", instance: byName + "db-name}", replaced: true},
		{name: "in a class that is gone", instance: byName + "db-name}", classGone: true, through: "spec"},
		{
			name:     "what the broker knows",
			instance: "status: {externalProperties: {clusterServicePlanExternalID: old-id}}",
			replaced: true,
			through:  "externalProperties",
		},
		{
			name:     "a running operation",
			instance: "status: {inProgressProperties: {clusterServicePlanExternalID: old-id}}",
			through:  "inProgressProperties",
		},
		{
			name: "the ID of another plan of that name",
			instance: `
spec: {clusterServiceClassRef: {name: db}}
status:
  externalProperties: {clusterServicePlanExternalID: new-id, clusterServicePlanExternalName: small}`,
		},
	} {
		for _, namespace := range []string{"", "shop"} {
			plans := []cluster.Object{
				servicePlan(t, namespace, "old", "small", "db", true),
				servicePlan(t, namespace, "new", "small", "db", !c.replaced),
			}
			classes := []cluster.Object{class(t, namespace, "cache"), class(t, namespace, "db")}
			if c.classGone {
				classes = classes[:1]
			}
			instances := []cluster.Object{object(t, namespace, "ServiceInstance", "i", c.instance)}
			deleted, details := deletes(t, plans[0], classes, plans, instances)
			if deleted != (c.through == "") ||
				!deleted && !slices.Equal(details.Holders[0].Through, []string{c.through}) {
				t.Errorf("%s, in %q: got %+v", c.name, namespace, details)
			}
		}
	}
}

func TestNoReferencedPlanIsEverDeleted(t *testing.T) {
	ways := []string{
		"spec: {clusterServicePlanRef: {name: PLAN}}",
		"spec: {clusterServiceClassName: CLASS, clusterServicePlanName: PLAN}",
		"spec: {clusterServiceClassExternalID: CLASS-id, clusterServicePlanExternalID: PLAN-id}",
		"status: {externalProperties: {clusterServicePlanExternalID: PLAN-id}}",
		"status: {inProgressProperties: {clusterServicePlanExternalID: PLAN-id}}",
		"spec: {clusterServiceClassExternalName: CLASS-name, clusterServicePlanExternalName: NAME}",
	}
	pruned := 0
	rapid.Check(t, func(t *rapid.T) {
		namespace := rapid.SampledFrom([]string{"", "shop"}).Draw(t, "namespace")
		classes := []cluster.Object{class(t, namespace, "a"), class(t, namespace, "b")}
		var plans, instances []cluster.Object
		needed := map[string]bool{}
		askedByName := map[string]string{}
		offered := map[string]bool{}
		for i := range rapid.IntRange(1, 8).Draw(t, "plans") {
			name := fmt.Sprint("p", i)
			className := rapid.SampledFrom([]string{"a", "b"}).Draw(t, "class")
			external := rapid.SampledFrom([]string{"default", "small", "p0"}).Draw(t, "name")
			withdrawn := rapid.Bool().Draw(t, "withdrawn")
			plans = append(plans, servicePlan(t, namespace, name, external, className, withdrawn))
			needed[name] = !withdrawn
			offered[className+external] = offered[className+external] || !withdrawn
			for _, way := range rapid.SliceOfN(rapid.SampledFrom(ways), 0, 2).Draw(t, "instances") {
				if strings.Contains(way, "NAME") {
					askedByName[name] = className + external
				} else {
					needed[name] = true
				}
				text := strings.NewReplacer("PLAN", name, "CLASS", className, "NAME", external).Replace(way)
				instances = append(instances, object(t, namespace, "ServiceInstance", "i", text))
			}
		}
		for _, candidate := range plans {
			request, asked := askedByName[candidate.GetName()]
			deleted, _ := deletes(t, candidate, classes, plans, instances)
			if deleted && (needed[candidate.GetName()] || asked && !offered[request]) {
				t.Fatalf("%s was deleted", candidate.GetName())
			}
			if deleted {
				pruned++
			}
		}
	})
	if pruned == 0 {
		t.Error("nothing was ever deleted")
	}
}
