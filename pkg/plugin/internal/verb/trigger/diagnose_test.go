package trigger

import (
	"slices"
	"strings"
	"testing"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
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
		{
			name:  "only port 8080",
			edits: []string{"Service: {spec: {ports: [{port: 8080}]}}"},
			want:  "SubscriberPortMissing!",
			words: "only 8080/TCP",
		},
		{
			name:  "headless",
			edits: []string{"Service: {spec: {clusterIP: None, ports: [{port: 80, targetPort: 8080}]}}"},
			want:  "SubscriberPortMissing!",
		},
		{
			name:  "no endpoints",
			edits: []string{"EndpointSlice: {endpoints: [{conditions: {ready: false}}]}"},
			want:  "SubscriberNoEndpoints!",
		},
		{
			name:  "a stale channel entry",
			edits: []string{"InMemoryChannel: {spec: {subscribers: [{uid: gone}]}}"},
			want:  "SurplusChannelEntry",
		},
		{name: "all is well, explained", explain: true, want: "NoDeadLetterSink PathClear", words: "502"},
		{
			name:    "no filter, explained",
			explain: true,
			edits:   []string{"Trigger: {spec: {filter: null}}"},
			want:    "NoFilter NoDeadLetterSink PathClear",
			words:   "255",
		},
		{
			name:  "both filters",
			edits: []string{"Trigger: {spec: {filters: [{prefix: {type: order.}}]}}"},
			want:  "FilterOverridden",
			words: `type starts with "order."`,
		},
		{
			name:  "a star",
			edits: []string{"Trigger: {spec: {filter: {attributes: {type: 'order.*'}}}}"},
			want:  "LiteralWildcard!",
		},
		{
			name:  "a star among alternatives",
			edits: []string{"Trigger: {spec: {filter: null, filters: [{any: [{exact: {a: '*'}}, {exact: {b: ''}}]}]}}"},
			want:  "LiteralWildcard EmptyFilterValue",
		},
		{name: "no stored target", edits: []string{"Trigger: {status: {subscriberUri: null}}"}, want: "StaleTarget!"},
		{
			name: "no Broker",
			edits: []string{
				"Trigger: {status: null}",
				"Broker copy: {metadata: {name: other}}",
				"Broker: {metadata: {namespace: hub}}",
			},
			want:  "BrokerMissing!",
			words: "here: other; there is one of that name in namespace hub",
		},
		{
			name:  "no controller",
			edits: []string{"Broker: {status: null}"},
			want:  "NoController! StaleStatus",
			words: "no deployment/mt-broker-controller",
		},
		{
			name: "unacknowledged",
			edits: []string{
				`Subscription: {status: {conditions: [
					{type: Ready, status: 'False', reason: SubscriptionNotMarkedReadyByChannel}]}}`,
			},
			want:  "SubscriptionNotReady! StaleStatus",
			words: "imc-dispatcher",
		},
		{
			name:  "the wrong kind of Service",
			edits: []string{toKnativeService},
			want:  "SubscriberMissing! StaleStatus",
			words: "apiVersion to v1",
		},
		{
			name:  "a Service elsewhere",
			edits: []string{"Service: {metadata: {namespace: other}}"},
			want:  "SubscriberMissing! StaleStatus",
			words: "in namespace other",
		},
		{
			name: "scaled to zero",
			edits: []string{
				toKnativeService,
				"EndpointSlice: gone",
				knativeService + "{" + sinkAddress + ", conditions: [{type: Ready, status: 'True'}]}}",
			},
		},
		{
			name: "a subscriber that is not ready",
			edits: []string{
				toKnativeService,
				knativeService + "{" + sinkAddress + ", conditions: [{type: Ready, status: 'False'}]}}",
			},
			want: "SubscriberNotReady!",
		},
		{
			name:  "a foreign condition",
			edits: []string{"Trigger: {status: {conditions: [{type: TopicReady, status: Unknown}]}}"},
			want:  "ForeignCondition StaleStatus",
			words: "TopicReady",
		},
		{
			name:  "dropped retries",
			edits: []string{"Trigger: {spec: {delivery: {}}}"},
			want:  "StaleDelivery RetriesDropped",
		},
		{
			name:  "a surplus Subscription",
			edits: []string{"Subscription copy: {metadata: {name: old}}"},
			want:  "SurplusSubscription",
			words: "twice",
		},
		{
			name:  "past the first failure",
			edits: []string{"InMemoryChannel: gone", "Subscription: gone", "Service: gone"},
			want:  "ChannelMissing! SubscriberMissing! StaleStatus SubscriptionMissing!",
		},
		{
			name:  "the cause comes before what follows from it",
			edits: []string{"Subscription: gone", "Service: gone"},
			want:  "SubscriberMissing! StaleStatus SubscriptionMissing!",
		},
		{
			name: "Kafka without a dispatcher",
			edits: []string{kafka, "Trigger: {status: {annotations: {group.id: g}}}",
				`{apiVersion: internal.kafka.eventing.knative.dev/v1alpha1,
					kind: ConsumerGroup,
					metadata: {name: g, namespace: settled},
					status: {conditions: [{type: Ready, status: 'False', reason: Schedule}]}}`,
			},
			want:  "ConsumerGroupNotReady!",
			words: "no statefulset/kafka-broker-dispatcher",
		},
		{
			name: "brokerRef while it is off",
			edits: []string{
				crossNamespace,
				"Broker: {metadata: {namespace: hub}}",
				"InMemoryChannel: {metadata: {namespace: hub}}",
				"Subscription: gone",
			},
			want: "BrokerRefDisabled! StaleStatus SubscriptionMissing!",
		},
		{
			name:  "a Broker that is not ready",
			edits: []string{"Broker: {status: " + failing + "}"},
			want:  "BrokerNotReady! StaleStatus",
			words: "Broken",
		},
		{name: "a Broker that is behind", edits: []string{"Broker: {metadata: {generation: 2}}"}, want: "BrokerBehind"},
		{
			name:  "a channel that is not ready",
			edits: []string{"InMemoryChannel: {status: " + failing + "}"},
			want:  "ChannelNotReady!",
		},
		{
			name:  "a Subscription that leads elsewhere",
			edits: []string{"Subscription: {spec: {subscriber: {uri: 'http://elsewhere'}}}"},
			want:  "SubscriptionDiffers! StaleStatus",
			words: "subscriber",
		},
		{
			name:  "a subscriber with no address",
			edits: []string{toKnativeService, knativeService + "{}}"},
			want:  "SubscriberUnresolved! StaleStatus",
		},
		{
			name:  "no certificate",
			edits: []string{"ConfigMap: {data: {transport-encryption: strict}}"},
			want:  "CertificateMissing! StaleStatus SubscriptionDiffers!",
		},
		{
			name:  "no identity",
			edits: []string{"ConfigMap: {data: {authentication-oidc: enabled}}"},
			want:  "SubscriptionDiffers! IdentityMissing! StaleStatus",
		},
		{
			name:  "a dependency that is not JSON",
			edits: []string{"Trigger: {metadata: {annotations: {knative.dev/dependency: tick}}}"},
			want:  "DependencyMalformed! StaleStatus",
		},
		{name: "no dependency", edits: []string{dependent}, want: "DependencyMissing! StaleStatus"},
		{
			name: "a failed dependency",
			edits: []string{
				dependent,
				`{apiVersion: sources.knative.dev/v1,
					kind: PingSource,
					metadata: {name: tick, namespace: settled},
					status: ` + failing + "}",
			},
			want: "DependencyNotReady! StaleStatus",
		},
		{
			name:  "no dead letter sink",
			edits: []string{deadLetters + "v1}}}}}"},
			want:  "DeadLetterSinkMissing! StaleStatus SubscriptionDiffers",
		},
		{
			name: "a dead letter sink out of reach",
			edits: []string{
				deadLetters + "v1}}}}}",
				"Service copy: {metadata: {name: dead}, spec: {ports: [{port: 8080}]}}",
			},
			want: "SubscriptionDiffers DeadLetterSinkPortMissing DeadLetterSinkNoEndpoints StaleStatus",
		},
		{
			name: "a dead letter sink that is not ready",
			edits: []string{
				deadLetters + "serving.knative.dev/v1}}}}}",
				strings.Replace(knativeService, "sink", "dead", 1) + failing + "}",
			},
			want: "DeadLetterSinkNotReady! StaleStatus SubscriptionDiffers",
		},
		{
			name:  "the Broker's dead letter sink has no address",
			edits: []string{"Broker: {spec: {delivery: {deadLetterSink: {uri: 'http://dead'}}}}"},
			want:  "DeadLetterSinkUnresolved! StaleStatus SubscriptionDiffers",
		},
		{
			name:  "Kafka without its consumer group",
			edits: []string{kafka, "Trigger: {status: {annotations: {group.id: g}}}"},
			want:  "ConsumerGroupMissing!",
		},
		{
			name:  "another class that is not ready",
			edits: []string{kafka, "Trigger: {status: " + failing + "}"},
			want:  "NotReady!",
			words: "Broken",
		},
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
				text += finding.Message + " " + finding.Hint + "\n"
				if finding.Severity == reconcile.SeverityError {
					finding.Code += "!"
				}
				got = append(got, string(finding.Code))
				if finding.Severity != reconcile.SeverityNote && finding.Hint == "" {
					t.Errorf("%s names no fix", finding.Code)
				}
			}
			if !slices.Equal(got, strings.Fields(c.want)) || !strings.Contains(text, c.words) || len(p.Changes) > 0 {
				t.Errorf("got %v and %d changes:\n%s", got, len(p.Changes), text)
			}
		})
	}
}
