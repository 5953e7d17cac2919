apiVersion: v1
kind: ServiceAccount
metadata: {name: trigger-status}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: kubectl-deploy-trigger-status}
rules:
- apiGroups: [eventing.knative.dev]
  resources: [triggers, brokers]
  verbs: [get, list, watch]
- apiGroups: [eventing.knative.dev]
  resources: [triggers/status]
  verbs: [patch]
# Some clusters ask for this before a Subscription may block its Trigger's deletion.
- apiGroups: [eventing.knative.dev]
  resources: [triggers/finalizers]
  verbs: [update]
- apiGroups: [messaging.knative.dev]
  resources: [subscriptions]
  verbs: [get, list, watch, create, delete]
# Channels, dependencies and subscribers. Add any other kind that your Triggers name.
- apiGroups: [messaging.knative.dev, sources.knative.dev, serving.knative.dev]
  resources: ["*"]
  verbs: [get, list, watch]
- apiGroups: [internal.kafka.eventing.knative.dev]
  resources: [consumergroups]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [services]
  verbs: [get, list, watch]
# For the ports that a subscriber's pods declare.
- apiGroups: [""]
  resources: [pods]
  verbs: [get]
- apiGroups: [discovery.k8s.io]
  resources: [endpointslices]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [events]
  verbs: [create]
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [config-features]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: kubectl-deploy-trigger-status}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kubectl-deploy-trigger-status}
subjects: [{kind: ServiceAccount, name: trigger-status}]
---
# Bind this as well where transport encryption or OIDC is on. The secret also holds broker-filter's key.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: kubectl-deploy-trigger-status-trusted}
rules:
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [mt-broker-filter-server-tls]
  verbs: [get]
- apiGroups: [""]
  resources: [serviceaccounts]
  verbs: [get, list, watch, create, delete]
