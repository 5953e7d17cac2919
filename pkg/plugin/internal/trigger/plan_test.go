package trigger

import (
	"slices"
	"strings"
	"testing"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fixture"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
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
	if got := accountName("abcdefghijklmnopqrstuvwxyz0123"); got != "abcdefghijklmnopqrstuvwxyz0123752f20aa5178ee7bbda62f6ead2b9ed3" {
		t.Errorf("got %s", got)
	}
}

// healthy is the recording of a settled Trigger, with a ready endpoint for its subscriber.
func healthy(t fixture.T) snapshot {
	objects, _ := load(t, "settled")
	return snapshot{objects: append(objects, fixture.Object(t, `{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, endpoints: [{}],
		metadata: {name: sink, namespace: settled, labels: {kubernetes.io/service-name: sink}}}`))}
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
		subject, patch, _ := strings.Cut(edit, ": ")
		kind, copies := strings.CutSuffix(subject, " copy")
		change := reconcile.Change{Action: reconcile.Delete, Object: s.first(kind)}
		if patch != "gone" {
			change.Action, change.Patch = reconcile.Patch, fixture.JSON(t, patch)
		}
		if copies {
			s.objects = append(s.objects, fixture.Apply(t, []cluster.Object{change.Object}, []reconcile.Change{change})...)
		} else {
			s.objects = fixture.Apply(t, s.objects, []reconcile.Change{change})
		}
	}
	return s
}

const (
	toKnativeService = "Trigger: {spec: {subscriber: {ref: {apiVersion: serving.knative.dev/v1}}}}"
	knativeService   = "{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: sink, namespace: settled}, status: "
	sinkAddress      = "address: {url: 'http://sink.settled.svc.cluster.local'}"
	crossNamespace   = "Trigger: {spec: {broker: null, brokerRef: {name: default, namespace: hub}}}"
	failing          = "{conditions: [{type: Ready, status: 'False', reason: Broken}]}"
	dependent        = `Trigger: {metadata: {annotations: {knative.dev/dependency: '{"apiVersion":"sources.knative.dev/v1","kind":"PingSource","name":"tick"}'}}}`
	deadLetters      = "Trigger: {spec: {delivery: {retry: 1, deadLetterSink: {ref: {kind: Service, name: dead, apiVersion: "
	kafka            = "Broker: {metadata: {annotations: {eventing.knative.dev/broker.class: Kafka}}}"
)

func TestDiagnosis(t *testing.T) {
	for _, c := range []struct {
		name      string
		edits     []string
		forbidden string
		explain   bool
		// want lists the findings, an error with a ! after its code.
		want, words string
	}{
		{name: "healthy"},
		{name: "only port 8080", edits: []string{"Service: {spec: {ports: [{port: 8080}]}}"}, want: "SubscriberPortMissing!", words: "only 8080/TCP"},
		{name: "headless", edits: []string{"Service: {spec: {clusterIP: None, ports: [{port: 80, targetPort: 8080}]}}"}, want: "SubscriberPortMissing!"},
		{name: "no endpoints", edits: []string{"EndpointSlice: {endpoints: [{conditions: {ready: false}}]}"}, want: "SubscriberNoEndpoints!"},
		{name: "a stray channel entry", edits: []string{"InMemoryChannel: {spec: {subscribers: [{uid: gone}]}}"}, want: "SurplusChannelEntry"},
		{name: "all is well, explained", explain: true, want: "NoDeadLetterSink PathClear", words: "502"},
		{name: "no filter, explained", explain: true, edits: []string{"Trigger: {spec: {filter: null}}"}, want: "NoFilter NoDeadLetterSink PathClear", words: "255"},
		{name: "both filters", edits: []string{"Trigger: {spec: {filters: [{prefix: {type: order.}}]}}"}, want: "FilterOverridden", words: `type starts with "order."`},
		{name: "a star", edits: []string{"Trigger: {spec: {filter: {attributes: {type: 'order.*'}}}}"}, want: "LiteralWildcard!"},
		{name: "a star among alternatives", edits: []string{"Trigger: {spec: {filter: null, filters: [{any: [{exact: {a: '*'}}, {exact: {b: ''}}]}]}}"}, want: "LiteralWildcard EmptyFilterValue"},
		{name: "no stored target", edits: []string{"Trigger: {status: {subscriberUri: null}}"}, want: "StaleTarget!"},
		{name: "no Broker", edits: []string{"Trigger: {status: null}", "Broker copy: {metadata: {name: other}}", "Broker: {metadata: {namespace: hub}}"},
			want: "BrokerMissing!", words: "here: other; there is one of that name in namespace hub"},
		{name: "no controller", edits: []string{"Broker: {status: null}"}, want: "NoController! StaleStatus", words: "no deployment/mt-broker-controller"},
		{name: "unacknowledged", edits: []string{"Subscription: {status: {conditions: [{type: Ready, status: 'False', reason: SubscriptionNotMarkedReadyByChannel}]}}"},
			want: "SubscriptionNotReady! StaleStatus", words: "imc-dispatcher"},
		{name: "the wrong kind of Service", edits: []string{toKnativeService}, want: "SubscriberMissing! StaleStatus", words: "apiVersion to v1"},
		{name: "a Service elsewhere", edits: []string{"Service: {metadata: {namespace: other}}"}, want: "SubscriberMissing! StaleStatus", words: "in namespace other"},
		{name: "scaled to zero", edits: []string{toKnativeService, "EndpointSlice: gone", knativeService + "{" + sinkAddress + ", conditions: [{type: Ready, status: 'True'}]}}"}},
		{name: "a subscriber that is not ready", edits: []string{toKnativeService, knativeService + "{" + sinkAddress + ", conditions: [{type: Ready, status: 'False'}]}}"}, want: "SubscriberNotReady!"},
		{name: "a foreign condition", edits: []string{"Trigger: {status: {conditions: [{type: TopicReady, status: Unknown}]}}"}, want: "ForeignCondition StaleStatus", words: "TopicReady"},
		{name: "dropped retries", edits: []string{"Trigger: {spec: {delivery: {}}}"}, want: "StaleDelivery RetriesDropped"},
		{name: "a surplus Subscription", edits: []string{"Subscription copy: {metadata: {name: old}}"}, want: "SurplusSubscription", words: "twice"},
		{name: "past the first failure", edits: []string{"InMemoryChannel: gone", "Subscription: gone", "Service: gone"}, want: "ChannelMissing! SubscriberMissing! StaleStatus SubscriptionMissing!"},
		{name: "the cause comes before what follows from it", edits: []string{"Subscription: gone", "Service: gone"}, want: "SubscriberMissing! StaleStatus SubscriptionMissing!"},
		{name: "Kafka without a dispatcher", edits: []string{kafka, "Trigger: {status: {annotations: {group.id: g}}}",
			"{apiVersion: internal.kafka.eventing.knative.dev/v1alpha1, kind: ConsumerGroup, metadata: {name: g, namespace: settled}, status: {conditions: [{type: Ready, status: 'False', reason: Schedule}]}}"},
			want: "ConsumerGroupNotReady!", words: "no statefulset/kafka-broker-dispatcher"},
		{name: "brokerRef while it is off", edits: []string{crossNamespace, "Broker: {metadata: {namespace: hub}}", "InMemoryChannel: {metadata: {namespace: hub}}", "Subscription: gone"},
			want: "BrokerRefDisabled! StaleStatus SubscriptionMissing!"},
		{name: "a Broker that is not ready", edits: []string{"Broker: {status: " + failing + "}"}, want: "BrokerNotReady! StaleStatus", words: "Broken"},
		{name: "a Broker that is behind", edits: []string{"Broker: {metadata: {generation: 2}}"}, want: "BrokerBehind"},
		{name: "a channel that is not ready", edits: []string{"InMemoryChannel: {status: " + failing + "}"}, want: "ChannelNotReady!"},
		{name: "a Subscription that leads elsewhere", edits: []string{"Subscription: {spec: {subscriber: {uri: 'http://elsewhere'}}}"}, want: "SubscriptionDiffers! StaleStatus", words: "subscriber"},
		{name: "a subscriber with no address", edits: []string{toKnativeService, knativeService + "{}}"}, want: "SubscriberUnresolved! StaleStatus"},
		{name: "no certificate", edits: []string{"ConfigMap: {data: {transport-encryption: strict}}"}, want: "CertificateMissing! StaleStatus SubscriptionDiffers!"},
		{name: "no identity", edits: []string{"ConfigMap: {data: {authentication-oidc: enabled}}"}, want: "SubscriptionDiffers! IdentityMissing! StaleStatus"},
		{name: "a dependency that is not JSON", edits: []string{"Trigger: {metadata: {annotations: {knative.dev/dependency: tick}}}"}, want: "DependencyMalformed! StaleStatus"},
		{name: "no dependency", edits: []string{dependent}, want: "DependencyMissing! StaleStatus"},
		{name: "a failed dependency", edits: []string{dependent, "{apiVersion: sources.knative.dev/v1, kind: PingSource, metadata: {name: tick, namespace: settled}, status: " + failing + "}"},
			want: "DependencyNotReady! StaleStatus"},
		{name: "no dead letter sink", edits: []string{deadLetters + "v1}}}}}"}, want: "DeadLetterSinkMissing! StaleStatus SubscriptionDiffers"},
		{name: "a dead letter sink out of reach", edits: []string{deadLetters + "v1}}}}}", "Service copy: {metadata: {name: dead}, spec: {ports: [{port: 8080}]}}"},
			want: "SubscriptionDiffers DeadLetterSinkPortMissing DeadLetterSinkNoEndpoints StaleStatus"},
		{name: "a dead letter sink that is not ready", edits: []string{deadLetters + "serving.knative.dev/v1}}}}}", strings.Replace(knativeService, "sink", "dead", 1) + failing + "}"},
			want: "DeadLetterSinkNotReady! StaleStatus SubscriptionDiffers"},
		{name: "the Broker's dead letter sink has no address", edits: []string{"Broker: {spec: {delivery: {deadLetterSink: {uri: 'http://dead'}}}}"}, want: "DeadLetterSinkUnresolved! StaleStatus SubscriptionDiffers"},
		{name: "Kafka without its consumer group", edits: []string{kafka, "Trigger: {status: {annotations: {group.id: g}}}"}, want: "ConsumerGroupMissing!"},
		{name: "another class that is not ready", edits: []string{kafka, "Trigger: {status: " + failing + "}"}, want: "NotReady!", words: "Broken"},
		{name: "a forbidden subscriber is not missing", forbidden: "services", want: "NotChecked"},
		{name: "forbidden features are no fault", forbidden: "configmaps", want: "NotChecked"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := healthy(t).with(t, c.edits...)
			s.forbidden = c.forbidden
			p := s.plan(t, Options{Explain: c.explain})
			var got []string
			var text string
			for _, finding := range p.Findings {
				if text += finding.Message + " " + finding.Hint + "\n"; finding.Severity == reconcile.SeverityError {
					finding.Code += "!"
				}
				if got = append(got, string(finding.Code)); finding.Severity != reconcile.SeverityNote && finding.Hint == "" {
					t.Errorf("%s names no fix", finding.Code)
				}
			}
			if !slices.Equal(got, strings.Fields(c.want)) || !strings.Contains(text, c.words) || len(p.Changes) > 0 {
				t.Errorf("got %v and %d changes:\n%s", got, len(p.Changes), text)
			}
		})
	}
}

func TestRepairBetweenTheRecordings(t *testing.T) {
	const features = "ConfigMap: {data: {"
	for _, c := range []struct {
		name, forbidden string
		edits           []string
		prune           bool
		// want lists the changes, and words is found in what they write.
		want, words string
	}{
		{name: "a message is garbled as the controller garbles it", edits: []string{"Subscription: {status: {conditions: [{type: Ready, status: 'False', message: a%2Fb}]}}"},
			want: "patch Trigger", words: "a%!F(MISSING)b"},
		{name: "an invalid status", edits: []string{"Subscription: {status: {conditions: [{type: Ready, status: Maybe}]}}"}, want: "patch Trigger", words: "The status of Subscription is invalid: Maybe"},
		{name: "a Broker that is behind", edits: []string{"Broker: {metadata: {generation: 2}}", "Subscription: gone"}},
		{name: "no channel", edits: []string{"Broker: {status: {annotations: null}}"}, want: "patch Trigger create Event", words: "MissingBrokerChannel"},
		{name: "a path on a base", edits: []string{toKnativeService, "Trigger: {spec: {subscriber: {uri: x}}}", knativeService + "{addresses: [{url: 'https://h/ns/b', audience: a}]}}"},
			want: "patch Trigger", words: `"subscriberAudience":"a","subscriberUri":"https://h/ns/x"`},
		{name: "no address", edits: []string{toKnativeService, knativeService + "{}}"}, want: "patch Trigger create Event",
			words: "address not set for Kind = Service, Namespace = settled, Name = sink, APIVersion = serving.knative.dev/v1, Group = , Address = "},
		{name: "the Broker's dead letter sink", edits: []string{"Broker: {spec: {delivery: {deadLetterSink: {uri: 'http://dls'}}}, status: {deadLetterSinkUri: 'http://dls'}}"},
			want: "delete Subscription create Subscription patch Trigger create Event", words: `"deadLetterSinkUri":"http://dls"`},
		{name: "zero retries are a setting", edits: []string{"Trigger: {spec: {delivery: {retry: 0}}}"}, want: "delete Subscription create Subscription patch Trigger create Event", words: `"retry":0`},
		{name: "an unserved dependency leaves its condition", edits: []string{`Trigger: {metadata: {annotations: {knative.dev/dependency: '{"apiVersion":"absent.example.com/v1","kind":"X","name":"x"}'}}}`}},
		{name: "no certificate", edits: []string{features + "transport-encryption: Permissive}}"}, want: "patch Trigger create Event", words: "failed to get CA certs: "},
		{name: "allowed is not enabled", edits: []string{features + "authentication-oidc: allowed}}"}},
		{name: "OIDC turned off", edits: []string{"Trigger: {status: {auth: {serviceAccountName: x}}}",
			"Subscription copy: {apiVersion: v1, kind: ServiceAccount, metadata: {name: orders-oidc-eventing.knative.dev-trigger}}"}, want: "delete ServiceAccount patch Trigger", words: `"auth":null`},
		{name: "a Broker in another namespace", edits: []string{crossNamespace, features + "cross-namespace-event-links: enabled}}", "Broker: {metadata: {namespace: hub}}", "Subscription: gone"},
			want: "create Subscription patch Trigger", words: `"name":"default-kne-trigger","namespace":"hub"`},
		{name: "another class", edits: []string{kafka, "Subscription: gone"}},
		{name: "another class whose Broker is gone", edits: []string{"Broker: gone", "Trigger: {metadata: {finalizers: [kafka.triggers.eventing.knative.dev]}}"}},
		{name: "being deleted", edits: []string{"Subscription: gone", "Trigger: {metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}}"}},
		{name: "unreadable features", forbidden: "configmaps", edits: []string{"Subscription: gone"}},
		{name: "an unreadable subscriber", forbidden: "services", edits: []string{"Subscription: gone"}},
		{name: "features that are not needed", forbidden: "configmaps", edits: []string{"Service: gone"}, want: "patch Trigger create Event"},
		{name: "leftovers stay without prune", edits: []string{"Subscription copy: {metadata: {name: old}}", "Broker: {spec: {delivery: {retry: null}}}"}},
		{name: "removed settings", prune: true, edits: []string{"Broker: {spec: {delivery: {retry: null}}}"}, want: "delete Subscription create Subscription patch Trigger create Event"},
		{name: "only what is provably ours is pruned", prune: true, want: "delete Subscription delete Subscription", edits: []string{
			"Subscription copy: {metadata: {name: earlier, ownerReferences: [{apiVersion: eventing.knative.dev/v1, kind: Trigger, name: orders, uid: old, controller: true}]}}",
			"Subscription copy: {metadata: {name: orphan, ownerReferences: null}}",
			"Subscription copy: {metadata: {name: labelled, ownerReferences: null}, spec: {subscriber: {uri: 'http://elsewhere'}}}",
			"Subscription copy: {metadata: {name: theirs, ownerReferences: [{apiVersion: flows.knative.dev/v1, kind: Sequence, name: orders, uid: s, controller: true}]}}",
		}},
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
				if got, written = append(got, string(change.Action), change.Object.GetKind()), written+string(change.Patch); change.Action == reconcile.Create {
					written += string(body)
				}
			}
			if strings.Join(got, " ") != c.want || !strings.Contains(written, c.words) {
				t.Errorf("got %v:\n%s", got, written)
			}
			if s.objects = fixture.Apply(t, s.objects, changes); len(s.plan(t, options).Changes) > 0 {
				t.Error("a second plan is not empty")
			}
		})
	}
}

func FuzzDependencyAnnotation(f *testing.F) {
	for _, text := range []string{`{"apiVersion":"sources.knative.dev/v1","kind":"PingSource","name":"tick"}`, "", "null", "[]", `{"apiVersion":"a/b/c","kind":"%s"}`} {
		f.Add(text)
	}
	start := healthy(f)
	f.Fuzz(func(t *testing.T, text string) {
		s := start.with(t, "Trigger: {}")
		s.first("Trigger").Annotate(dependencyAnnotation, strings.ToValidUTF8(text, "?"))
		if s.objects = fixture.Apply(t, s.objects, s.plan(t, Options{Fix: true}).Changes); len(s.plan(t, Options{Fix: true}).Changes) > 0 {
			t.Error("a second plan is not empty")
		}
	})
}
