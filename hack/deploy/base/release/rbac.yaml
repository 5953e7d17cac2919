apiVersion: v1
kind: ServiceAccount
metadata: {name: release}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: kubectl-deploy-release}
rules:
- {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [get, list, watch, patch]}
- {apiGroups: [batch], resources: [cronjobs], verbs: [get, list, watch, patch]}
- {apiGroups: [apps.openshift.io], resources: [deploymentconfigs], verbs: [get, list, watch, patch]}
- {apiGroups: [argoproj.io], resources: [rollouts], verbs: [get, list, watch, patch]}
- {apiGroups: [serving.knative.dev], resources: [services], verbs: [get, list, watch, patch]}
- {apiGroups: [apps], resources: [replicasets, controllerrevisions], verbs: [list, watch]}
- {apiGroups: [""], resources: [nodes], verbs: [list]}
- {apiGroups: [""], resources: [pods, events, replicationcontrollers], verbs: [get, list, watch]}
- {apiGroups: [""], resources: [serviceaccounts], verbs: [get, list]}
- {apiGroups: [""], resources: [configmaps], resourceNames: [kubectl-deploy-freeze], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: kubectl-deploy-release}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kubectl-deploy-release}
subjects: [{kind: ServiceAccount, name: release}]
---
# Bind this with a RoleBinding in each namespace whose pull secrets or logs are needed, whose workloads
# have checks, canaries or migrations, or whose StatefulSets are to be freed of a broken pod.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: kubectl-deploy-release-trusted}
rules:
- {apiGroups: [""], resources: [secrets, pods/log], verbs: [get]}
- {apiGroups: [""], resources: [pods], verbs: [delete]}
- {apiGroups: [batch], resources: [jobs], verbs: [get, create, patch, delete]}
- {apiGroups: [apps], resources: [replicasets], verbs: [get, create, delete]}
- {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, list]}
- {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list]}
- {apiGroups: [keda.sh], resources: [scaledobjects], verbs: [list]}
- {apiGroups: [""], resources: [pods/portforward], verbs: [get, create]}
