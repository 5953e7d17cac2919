apiVersion: v1
kind: ServiceAccount
metadata: {name: wait}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: kubectl-deploy-wait}
rules:
- {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [get, list, watch]}
- {apiGroups: [batch], resources: [cronjobs, jobs], verbs: [get, list, watch]}
- {apiGroups: [apps.openshift.io], resources: [deploymentconfigs], verbs: [get, list, watch]}
- {apiGroups: [argoproj.io], resources: [rollouts], verbs: [get, list, watch]}
- {apiGroups: [serving.knative.dev], resources: [services], verbs: [get, list, watch]}
- {apiGroups: [helm.toolkit.fluxcd.io], resources: [helmreleases], verbs: [get, list, watch]}
- {apiGroups: [apps], resources: [replicasets, controllerrevisions], verbs: [list, watch]}
- {apiGroups: [""], resources: [nodes], verbs: [list]}
- {apiGroups: [""], resources: [pods, events, replicationcontrollers, persistentvolumeclaims], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: kubectl-deploy-wait}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kubectl-deploy-wait}
subjects: [{kind: ServiceAccount, name: wait}]
---
# Bind this with a RoleBinding in each namespace whose logs are wanted as evidence, or whose workloads have checks.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: kubectl-deploy-wait-trusted}
rules:
- {apiGroups: [""], resources: [pods/log], verbs: [get]}
- {apiGroups: [""], resources: [pods/portforward], verbs: [get, create]}
