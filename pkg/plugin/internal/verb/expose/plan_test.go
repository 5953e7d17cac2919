package expose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

func TestMain(m *testing.M) {
	fixture.FixRandomness()
	m.Run()
}

const workedExample = `containers: [
  {name: app, ports: [{containerPort: 8080, name: ui}, {containerPort: 9090}, {containerPort: 7000}]}]`

func job(t fixture.T, name, pod string) cluster.Object {
	return fixture.Object(t, fmt.Sprintf(`
apiVersion: batch/v1
kind: Job
metadata: {name: %q, namespace: ml, uid: u}
spec:
  completionMode: Indexed
  completions: 2
  selector: {matchLabels: {batch.kubernetes.io/controller-uid: u}}
  template: {spec: {%s}}`, name, pod))
}

func planFor(t fixture.T, target cluster.Object, options Options, existing ...cluster.Object) Plan {
	s, err := readPodSource(target)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return plan(observation{desiredState: desiredStateOf(s, options), existing: existing}, options)
}

// summarize sums up each object that a plan creates.
func summarize(p Plan) (lines []string) {
	for _, change := range p.Changes {
		line := change.Object.GetName()
		for _, port := range portsOf([]cluster.Object{change.Object}) {
			if change.Object.Is(cluster.Services) {
				line += fmt.Sprintf(" %s:%s", port.Type, port.Name)
			} else {
				line += fmt.Sprintf(" %s>%s", strings.TrimSuffix(port.Address, ".ml.x"), port.Service)
			}
		}
		if spec, _ := cluster.Decode[networkingv1.IngressSpec](change.Object, "spec"); len(spec.TLS) > 0 {
			line += " " + spec.TLS[0].SecretName
		}
		lines = append(lines, line)
	}
	return lines
}

func TestPlan(t *testing.T) {
	const awkward = `
  containers: [
    {name: a, ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}, {containerPort: 99, hostPort: 99}]},
    {name: b, ports: [{containerPort: 53, name: twin}, {containerPort: 514, protocol: UDP}]}],
  initContainers: [
    {name: once, ports: [{containerPort: 1}]},
    {name: side, restartPolicy: Always, ports: [{containerPort: 2}]}]`
	for _, c := range []struct {
		name, pod, spec string
		want            []string
		codes           string
	}{
		{
			name: "TLS and plain entries never merge",
			spec: "ingress: [{ports: [9090]}, {ports: [8080], tlsEnabled: true}], services: [{ports: [7000]}]",
			want: []string{
				"j-nodeport NodePort:app-7000",
				"j-ingress Headless:app-8080 Headless:app-9090",
				"j-ingress-0 http://app-9090-j>j-ingress",
				"j-ingress-1 https://app-8080-j>j-ingress ml-ingress-tls-certificate",
			},
		},
		{
			name: "nor do two certificates",
			spec: `ingress: [
				{ports: [9090], tlsEnabled: true, certName: a},
				{ports: [8080], tlsEnabled: true, certName: b}]`,
			want: []string{
				"j-ingress Headless:app-8080 Headless:app-9090",
				"j-ingress-0 https://app-9090-j>j-ingress a",
				"j-ingress-1 https://app-8080-j>j-ingress b",
			},
		},
		{
			name: "equal entries do",
			spec: "ingress: [{ports: [9090], annotations: {}}, {ports: [ui, 9090], useClusterIP: true}]",
			want: []string{
				"j-ingress ClusterIP:app-8080 ClusterIP:app-9090",
				"j-ingress-0 http://app-8080-j>j-ingress http://app-9090-j>j-ingress",
			},
		},
		{
			name: "a listed Service is the backend",
			spec: `services: [{name: ui, ports: [7000, 9090, 8080]}],
				ingress: [{ports: [8080], tlsEnabled: true, certName: mine}]`,
			want: []string{
				"ui NodePort:app-8080 NodePort:app-9090 NodePort:app-7000", "j-ingress-0 https://app-8080-j>ui mine",
			},
		},
		{
			name: "an unnamed one too",
			spec: "services: [{name: '', ports: [7000, 8080]}], ingress: [{ports: [8080]}]",
			want: []string{
				"j-nodeport NodePort:app-8080 NodePort:app-7000", "j-ingress-0 http://app-8080-j>j-nodeport",
			},
		},
		{
			name: "one Service per type",
			spec: "services: [{ports: [7000]}, {type: Headless, ports: [ui]}, {ports: [9090, 7000]}]",
			want: []string{
				"j-nodeport NodePort:app-9090 NodePort:app-7000", "j-headless Headless:app-8080",
			},
		},
		{
			name: "per index, through a gateway",
			spec: "perIndex: true, gateway: edge, ingress: [{ports: [ui]}]",
			want: []string{
				"j-0-ingress Headless:app-8080",
				"j-1-ingress Headless:app-8080",
				"app-8080-j-0 http://app-8080-j-0>j-0-ingress",
				"app-8080-j-1 http://app-8080-j-1>j-1-ingress",
			},
		},
		{
			name:  "ports never repeat",
			pod:   awkward,
			codes: "HostPortSkipped",
			want:  []string{"j-clusterip ClusterIP:a-53 ClusterIP:a-53-udp ClusterIP:b-514 ClusterIP:side-2"},
		},
		{
			name:  "only TCP gets rules, and numbers have no gap",
			pod:   awkward,
			spec:  "ingress: [{ports: [514], tlsEnabled: true}, {ports: [53, twin]}]",
			codes: "NotTCP",
			want: []string{
				"j-ingress Headless:a-53", "j-ingress-0 http://a-53-j>j-ingress",
			},
		},
		{
			name:  "a certificate without TLS",
			spec:  "ingress: [{ports: [ui], certName: mine}]",
			codes: "CertificateIgnored",
			want: []string{
				"j-ingress Headless:app-8080", "j-ingress-0 http://app-8080-j>j-ingress",
			},
		},
		{
			name: "a headless Service needs no port",
			pod:  "containers: [{name: app}]",
			spec: "services: [{type: Headless}]",
			want: []string{"j-headless Headless:"},
		},
		{name: "any other does", pod: "containers: [{name: app}]", codes: "NothingToExpose"},
		{
			name:  "only a hostPort",
			pod:   awkward,
			spec:  "services: [{ports: [99]}]",
			codes: "HostPortSkipped NothingToExpose",
		},
		{name: "an undeclared port", spec: "services: [{ports: [7000, 7001]}]", codes: "UndeclaredPort"},
		{
			name:  "one port under two settings",
			spec:  "ingress: [{ports: [ui]}, {ports: [8080], annotations: {a: b}}]",
			codes: "InvalidSpec",
		},
		{
			name:  "one name for two Services",
			spec:  "services: [{ports: [ui]}, {name: j-nodeport, ports: [7000]}]",
			codes: "InvalidSpec",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			target := job(t, "j", cmp.Or(c.pod, workedExample))
			target.Annotate(SpecAnnotation, "{domain: x, "+c.spec+"}")
			p := planFor(t, target, Options{})
			got := summarize(p)
			if !slices.Equal(got, c.want) || !slices.Equal(fixture.Codes(p.Findings), strings.Fields(c.codes)) {
				t.Errorf("got %q with %+v", got, p.Findings)
			}
		})
	}
}

func TestSpecSettingsReachTheObjects(t *testing.T) {
	target := job(t, "j", workedExample)
	target.Annotate(SpecAnnotation,
		"{domain: x, ingressClass: public, publishNotReady: true, ingress: [{ports: [ui]}]}")
	made := fixture.Apply(t, nil, planFor(t, target, Options{}).Changes)
	service, _ := cluster.Decode[corev1.ServiceSpec](made[0], "spec")
	ingress, _ := cluster.Decode[networkingv1.IngressSpec](made[1], "spec")
	if !service.PublishNotReadyAddresses || *ingress.IngressClassName != "public" || overridden(made[0]) {
		t.Errorf("got %v", made)
	}
}

func TestWhatHasEndedGivesUpItsObjects(t *testing.T) {
	pod := fixture.Object(t, fmt.Sprintf(`
apiVersion: v1
kind: Pod
metadata: {name: p, namespace: ml, uid: u}
spec: {%s}`, workedExample))
	for status, target := range map[string]cluster.Object{
		"{conditions: [{type: Failed, status: 'True'}]}": job(t, "j", workedExample),
		"{phase: Succeeded}":                             pod,
	} {
		made := fixture.Apply(t, []cluster.Object{target}, planFor(t, target, Options{}).Changes)
		end := reconcile.Change{Action: reconcile.Patch, Object: target, Patch: fixture.JSON(t, "status: "+status)}
		made = fixture.Apply(t, made, []reconcile.Change{end})
		p := planFor(t, made[0], Options{}, made[1:]...)
		left := fixture.Apply(t, made, p.Changes)
		if len(made) != 2 || len(left) != 1 || !slices.Equal(fixture.Codes(p.Findings), []string{"Finished"}) {
			t.Errorf("%s: %d objects became %d, with %v", status, len(made), len(left), p.Findings)
		}
	}
}

func TestASelectorThatAServiceCannotExpress(t *testing.T) {
	target := job(t, "j", workedExample)
	exists := metav1.LabelSelectorRequirement{Key: "run", Operator: metav1.LabelSelectorOpExists}
	target.Set(metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{exists}}, "spec", "selector")
	target.Set(map[string]string{"run": "one"}, "spec", "template", "metadata", "labels")
	p := planFor(t, target, Options{})
	service, _ := cluster.Decode[corev1.ServiceSpec](p.Changes[0].Object, "spec")
	if service.Selector["run"] != "one" || !slices.Equal(fixture.Codes(p.Findings), []string{"InexactSelector"}) {
		t.Errorf("got %v with %v", service.Selector, p.Findings)
	}
}

// Released objects carry these names, so they must never change.
func TestShortenedNames(t *testing.T) {
	for stem, want := range map[string]string{
		"a.b":                       "a-b-d0df8810-clusterip",
		"7up":                       "x7up-e8327a90-clusterip",
		strings.Repeat("long-", 12): "long-long-long-long-long-long-long-long-long-71a62aff-clusterip",
	} {
		if got := serviceName(stem, "-clusterip"); got != want {
			t.Errorf("%s: got %s, want %s", stem, got, want)
		}
	}
}
