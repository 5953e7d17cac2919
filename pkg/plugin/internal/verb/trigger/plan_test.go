package trigger

import (
	"slices"
	"strings"
	"testing"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

func TestNames(t *testing.T) {
	const uid = "b644f61c-8d22-4bf5-ba12-70ce1757a106"
	for trigger, want := range map[string]string{
		"orders-to-shipping":            "default-orders-to-shipping-" + uid,
		"orders-to-warehouse":           "default-orders-to-warehouse-6970b7429182fe8cb9956c55d48b9374b64",
		"orders-to-warehouse-eu":        "default-orders-to-warehouse-eu-74b548e1c9d090365950a34f68a37fdb",
		"demo-registration.dx4c.events": "default-demo-registration.dx4c.10c0247039eec3d691ab4c46046de4ef",
	} {
		if got := subscriptionName("default", trigger, uid); got != want {
			t.Errorf("%s: got %s, want %s", trigger, got, want)
		}
	}
	const wantAccount = "abcdefghijklmnopqrstuvwxyz0123752f20aa5178ee7bbda62f6ead2b9ed3"
	if got := accountName("abcdefghijklmnopqrstuvwxyz0123"); got != wantAccount {
		t.Errorf("got %s", got)
	}
}

// healthy is the recording of a settled Trigger, with a ready endpoint for its subscriber.
func healthy(t fixture.T) snapshot {
	objects, _ := load(t, "settled")
	endpoints := fixture.Object(t, `
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: sink, namespace: settled, labels: {kubernetes.io/service-name: sink}}
endpoints: [{}]`)
	return snapshot{objects: append(objects, endpoints)}
}

// with applies edits. "Kind: PATCH" merges into the first of that kind, "Kind: gone"
// removes it, "Kind copy: PATCH" adds a changed copy, and a whole object is added.
func (s snapshot) with(t fixture.T, edits ...string) snapshot {
	s.objects = slices.Clone(s.objects)
	for _, edit := range edits {
		if strings.HasPrefix(edit, "{") {
			s.objects = append(s.objects, fixture.Object(t, edit))
			continue
		}
		selector, patch, _ := strings.Cut(edit, ": ")
		kind, copies := strings.CutSuffix(selector, " copy")
		change := reconcile.Change{Action: reconcile.Delete, Object: s.first(kind)}
		if patch != "gone" {
			change.Action = reconcile.Patch
			change.Patch = fixture.JSON(t, patch)
		}
		if copies {
			copied := fixture.Apply(t, []cluster.Object{change.Object}, []reconcile.Change{change})
			s.objects = append(s.objects, copied...)
		} else {
			s.objects = fixture.Apply(t, s.objects, []reconcile.Change{change})
		}
	}
	return s
}

const (
	toKnativeService = "Trigger: {spec: {subscriber: {ref: {apiVersion: serving.knative.dev/v1}}}}"
	knativeService   = `{apiVersion: serving.knative.dev/v1,
		kind: Service,
		metadata: {name: sink, namespace: settled},
		status: `
	sinkAddress    = "address: {url: 'http://sink.settled.svc.cluster.local'}"
	crossNamespace = "Trigger: {spec: {broker: null, brokerRef: {name: default, namespace: hub}}}"
	failing        = "{conditions: [{type: Ready, status: 'False', reason: Broken}]}"
	dependent      = `Trigger: {metadata: {annotations: {knative.dev/dependency:
		'{"apiVersion":"sources.knative.dev/v1","kind":"PingSource","name":"tick"}'}}}`
	deadLetters = `Trigger: {spec: {delivery: {retry: 1,
		deadLetterSink: {ref: {kind: Service, name: dead, apiVersion: `
	kafka = "Broker: {metadata: {annotations: {eventing.knative.dev/broker.class: Kafka}}}"
)

func TestRepairBetweenTheRecordings(t *testing.T) {
	const features = "ConfigMap: {data: {"
	for _, c := range []struct {
		name, forbidden string
		edits           []string
		prune           bool
		// want lists the changes, and words is found in what they write.
		want, words string
	}{
		{
			name:  "a message is garbled as the controller garbles it",
			edits: []string{"Subscription: {status: {conditions: [{type: Ready, status: 'False', message: a%2Fb}]}}"},
			want:  "patch Trigger",
			words: "a%!F(MISSING)b",
		},
		{
			name:  "an invalid status",
			edits: []string{"Subscription: {status: {conditions: [{type: Ready, status: Maybe}]}}"},
			want:  "patch Trigger",
			words: "The status of Subscription is invalid: Maybe",
		},
		{name: "a Broker that is behind", edits: []string{"Broker: {metadata: {generation: 2}}", "Subscription: gone"}},
		{
			name:  "no channel",
			edits: []string{"Broker: {status: {annotations: null}}"},
			want:  "patch Trigger create Event",
			words: "MissingBrokerChannel",
		},
		{
			name: "a path on a base",
			edits: []string{
				toKnativeService,
				"Trigger: {spec: {subscriber: {uri: x}}}",
				knativeService + "{addresses: [{url: 'https://h/ns/b', audience: a}]}}",
			},
			want:  "patch Trigger",
			words: `"subscriberAudience":"a","subscriberUri":"https://h/ns/x"`,
		},
		{
			name:  "no address",
			edits: []string{toKnativeService, knativeService + "{}}"},
			want:  "patch Trigger create Event",
			words: "address not set for Kind = Service, Namespace = settled, Name = sink, " +
				"APIVersion = serving.knative.dev/v1, Group = , Address = ",
		},
		{
			name: "the Broker's dead letter sink",
			edits: []string{
				`Broker: {
					spec: {delivery: {deadLetterSink: {uri: 'http://dls'}}},
					status: {deadLetterSinkUri: 'http://dls'}}`,
			},
			want:  "delete Subscription create Subscription patch Trigger create Event",
			words: `"deadLetterSinkUri":"http://dls"`,
		},
		{
			name:  "zero retries are a setting",
			edits: []string{"Trigger: {spec: {delivery: {retry: 0}}}"},
			want:  "delete Subscription create Subscription patch Trigger create Event",
			words: `"retry":0`,
		},
		{
			name: "an unserved dependency leaves its condition",
			edits: []string{
				`Trigger: {metadata: {annotations: {knative.dev/dependency:
					'{"apiVersion":"absent.example.com/v1","kind":"X","name":"x"}'}}}`,
			},
		},
		{
			name:  "no certificate",
			edits: []string{features + "transport-encryption: Permissive}}"},
			want:  "patch Trigger create Event",
			words: "failed to get CA certs: ",
		},
		{name: "allowed is not enabled", edits: []string{features + "authentication-oidc: allowed}}"}},
		{
			name: "OIDC turned off",
			edits: []string{"Trigger: {status: {auth: {serviceAccountName: x}}}",
				`Subscription copy: {apiVersion: v1, kind: ServiceAccount,
					metadata: {name: orders-oidc-eventing.knative.dev-trigger}}`,
			},
			want:  "delete ServiceAccount patch Trigger",
			words: `"auth":null`,
		},
		{
			name: "a Broker in another namespace",
			edits: []string{
				crossNamespace,
				features + "cross-namespace-event-links: enabled}}",
				"Broker: {metadata: {namespace: hub}}",
				"Subscription: gone",
			},
			want:  "create Subscription patch Trigger",
			words: `"name":"default-kne-trigger","namespace":"hub"`,
		},
		{name: "another class", edits: []string{kafka, "Subscription: gone"}},
		{
			name:  "another class whose Broker is gone",
			edits: []string{"Broker: gone", "Trigger: {metadata: {finalizers: [kafka.triggers.eventing.knative.dev]}}"},
		},
		{
			name:  "being deleted",
			edits: []string{"Subscription: gone", "Trigger: {metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}}"},
		},
		{name: "unreadable features", forbidden: "configmaps", edits: []string{"Subscription: gone"}},
		{name: "an unreadable subscriber", forbidden: "services", edits: []string{"Subscription: gone"}},
		{
			name:      "features that are not needed",
			forbidden: "configmaps",
			edits:     []string{"Service: gone"},
			want:      "patch Trigger create Event",
		},
		{
			name:  "leftovers stay without prune",
			edits: []string{"Subscription copy: {metadata: {name: old}}", "Broker: {spec: {delivery: {retry: null}}}"},
		},
		{
			name:  "removed settings",
			prune: true,
			edits: []string{"Broker: {spec: {delivery: {retry: null}}}"},
			want:  "delete Subscription create Subscription patch Trigger create Event",
		},
		{
			name:  "only what is provably ours is pruned",
			prune: true,
			want:  "delete Subscription delete Subscription",
			edits: []string{
				`Subscription copy: {metadata: {name: earlier, ownerReferences: [
					{apiVersion: eventing.knative.dev/v1, kind: Trigger, name: orders, uid: old, controller: true}]}}`,
				"Subscription copy: {metadata: {name: orphan, ownerReferences: null}}",
				`Subscription copy: {
					metadata: {name: labelled, ownerReferences: null},
					spec: {subscriber: {uri: 'http://elsewhere'}}}`,
				`Subscription copy: {metadata: {name: theirs, ownerReferences: [
					{apiVersion: flows.knative.dev/v1, kind: Sequence, name: orders, uid: s, controller: true}]}}`,
			},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := healthy(t).with(t, c.edits...)
			for i, object := range s.objects {
				s.objects[i] = fixture.Adopt(object.Unstructured)
			}
			s.forbidden = c.forbidden
			options := Options{Fix: true, Prune: c.prune}
			changes := s.plan(t, options).Changes
			var got []string
			var written string
			for _, change := range changes {
				body, _ := change.Object.MarshalJSON()
				got = append(got, string(change.Action), change.Object.GetKind())
				written += string(change.Patch)
				if change.Action == reconcile.Create {
					written += string(body)
				}
			}
			if strings.Join(got, " ") != c.want || !strings.Contains(written, c.words) {
				t.Errorf("got %v:\n%s", got, written)
			}
			s.objects = fixture.Apply(t, s.objects, changes)
			if len(s.plan(t, options).Changes) > 0 {
				t.Error("a second plan is not empty")
			}
		})
	}
}

func FuzzDependencyAnnotation(f *testing.F) {
	for _, text := range []string{
		`{"apiVersion":"sources.knative.dev/v1","kind":"PingSource","name":"tick"}`,
		"",
		"null",
		"[]",
		`{"apiVersion":"a/b/c","kind":"%s"}`,
	} {
		f.Add(text)
	}
	start := healthy(f)
	f.Fuzz(func(t *testing.T, text string) {
		s := start.with(t, "Trigger: {}")
		s.first("Trigger").Annotate(dependencyAnnotation, strings.ToValidUTF8(text, "?"))
		s.objects = fixture.Apply(t, s.objects, s.plan(t, Options{Fix: true}).Changes)
		if len(s.plan(t, Options{Fix: true}).Changes) > 0 {
			t.Error("a second plan is not empty")
		}
	})
}

func TestARepairHasAWordingForWhenItIsDone(t *testing.T) {
	const fault = "it has no Subscription, so the channel sends it nothing"
	p := healthy(t).with(t, "Subscription: gone").plan(t, Options{Fix: true})
	first := p.Reworded[0]
	if first.Planned != p.Findings[0] || first.Planned.Message != "--fix repairs this: "+fault ||
		first.Done.Message != "repaired: created its missing Subscription" {
		t.Errorf("got %+v for %+v", first, p.Findings[0])
	}
}
