package expose

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

func checkValid(t fixture.T, p Plan) {
	seen := sets.New[string]()
	distinct := func(scope, value string, problems func(string) []string) {
		if len(problems(value)) > 0 || seen.Has(scope+"/"+value) {
			t.Fatalf("%s %q is repeated or invalid: %v", scope, value, problems(value))
		}
		seen.Insert(scope + "/" + value)
	}
	objects := fixture.Apply(t, nil, p.Changes)
	for _, object := range objects {
		if !object.Is(cluster.Services) {
			distinct(object.GetKind(), object.GetName(), validation.IsDNS1123Subdomain)
			continue
		}
		distinct("Service", object.GetName(), validation.IsDNS1035Label)
		spec, _ := cluster.Decode[corev1.ServiceSpec](object, "spec")
		for _, port := range spec.Ports {
			distinct(object.GetName(), port.Name, validation.IsDNS1123Label)
			distinct(object.GetName()+string(port.Protocol), fmt.Sprint(port.Port), validation.IsDNS1123Label)
		}
	}
	for _, object := range objects {
		for _, port := range portsOf([]cluster.Object{object}) {
			if _, host, isHost := strings.Cut(port.Address, "://"); isHost {
				label, _, _ := strings.Cut(host, ".ml.")
				distinct("host", label, validation.IsDNS1123Label)
				if !seen.Has(fmt.Sprintf("%sTCP/%d", port.Service, port.Port)) {
					t.Fatalf("%s leads to port %d of %s, which is not there", host, port.Port, port.Service)
				}
			}
		}
	}
}

func arbitraryJob(t *rapid.T) (cluster.Object, []int32) {
	var containers []string
	var numbers []int32
	names := rapid.SliceOfNDistinct(rapid.StringMatching(`(x{55})?[a1](-?[a1]){0,3}`), 1, 3, rapid.ID)
	for _, name := range names.Draw(t, "containers") {
		var ports []string
		for _, number := range rapid.SliceOfN(rapid.SampledFrom([]int32{1, 80, 65535}), 1, 4).Draw(t, "ports") {
			numbers = append(numbers, number)
			protocol := rapid.SampledFrom([]string{"TCP", "TCP", "UDP", "SCTP"}).Draw(t, "protocol")
			ports = append(ports, fmt.Sprintf("{containerPort: %d, protocol: %s}", number, protocol))
		}
		containers = append(containers, fmt.Sprintf("{name: %q, ports: [%s]}", name, strings.Join(ports, ",")))
	}
	name := rapid.StringMatching(`(j{50}|j{247})?[a7]([.-]?[a7]){0,2}`).Draw(t, "job")
	return job(t, name, "containers: ["+strings.Join(containers, ",")+"]"), numbers
}

func arbitrarySpec(t *rapid.T, numbers []int32) Options {
	ports := rapid.SliceOfN(rapid.Map(rapid.SampledFrom(numbers), intstr.FromInt32), 1, 3)
	spec := Spec{
		Domain:   "example.com",
		PerIndex: rapid.Bool().Draw(t, "per index"),
		Gateway:  rapid.SampledFrom([]string{"", "edge"}).Draw(t, "gateway"),
	}
	for range rapid.IntRange(0, 3).Draw(t, "services") {
		name := rapid.SampledFrom([]string{"", "", strings.Repeat("n", 63)}).Draw(t, "name")
		spec.Services = append(spec.Services, ServiceEntry{
			Type:  rapid.SampledFrom(ServiceTypes).Draw(t, "type"),
			Ports: ports.Draw(t, "ports"),
			Name:  name,
		})
	}
	for range rapid.IntRange(0, 2).Draw(t, "ingress") {
		settings := IngressSettings{
			TLS:         rapid.Bool().Draw(t, "tls"),
			Annotations: rapid.SampledFrom([]map[string]string{nil, {"a": "b"}}).Draw(t, "annotations"),
		}
		spec.Ingress = append(spec.Ingress, IngressEntry{
			Ports:           ports.Draw(t, "ports"),
			IngressSettings: settings,
			UseClusterIP:    rapid.Bool().Draw(t, "address"),
		})
	}
	return Options{Spec: spec}
}

func TestAnyJobAndSpecGiveValidObjectsAndConverge(t *testing.T) {
	checked := 0
	rapid.Check(t, func(t *rapid.T) {
		target, numbers := arbitraryJob(t)
		earlier := fixture.Apply(t, nil, planFor(t, target, arbitrarySpec(t, numbers)).Changes)
		options := arbitrarySpec(t, numbers)
		fresh := planFor(t, target, options)
		if fresh.Declined == reconcile.Failed {
			return
		}
		checked++
		checkValid(t, fresh)
		changed := fixture.Apply(t, earlier, planFor(t, target, options, earlier...).Changes)
		again := planFor(t, target, options, changed...)
		if len(again.Changes) > 0 || len(changed) != len(fresh.Changes) {
			t.Fatalf("%d objects in place of %d, and then %d more changes",
				len(changed), len(fresh.Changes), len(again.Changes))
		}
	})
	if checked < 100 {
		t.Errorf("only %d specs were acceptable", checked)
	}
}
