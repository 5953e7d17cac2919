# Knative Eventing, without its schemas, webhooks or controllers.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: brokers.eventing.knative.dev}
spec:
  group: eventing.knative.dev
  scope: Namespaced
  names: {kind: Broker, plural: brokers}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: triggers.eventing.knative.dev}
spec:
  group: eventing.knative.dev
  scope: Namespaced
  names: {kind: Trigger, plural: triggers}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: subscriptions.messaging.knative.dev}
spec:
  group: messaging.knative.dev
  scope: Namespaced
  names: {kind: Subscription, plural: subscriptions}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: inmemorychannels.messaging.knative.dev}
spec:
  group: messaging.knative.dev
  scope: Namespaced
  names: {kind: InMemoryChannel, plural: inmemorychannels}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pingsources.sources.knative.dev}
spec:
  group: sources.knative.dev
  scope: Namespaced
  names: {kind: PingSource, plural: pingsources}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: consumergroups.internal.kafka.eventing.knative.dev}
spec:
  group: internal.kafka.eventing.knative.dev
  scope: Namespaced
  names: {kind: ConsumerGroup, plural: consumergroups}
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
