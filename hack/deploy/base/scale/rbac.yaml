apiVersion: v1
kind: ServiceAccount
metadata: {name: scale}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: kubectl-deploy-scale}
rules:
# patch on the object itself is only for --park and --restore.
- apiGroups: [apps]
  resources: [deployments, statefulsets, replicasets]
  verbs: [get, list, watch, patch]
- apiGroups: [apps]
  resources: [deployments/scale, statefulsets/scale, replicasets/scale]
  verbs: [get, patch]
- apiGroups: [""]
  resources: [replicationcontrollers, replicationcontrollers/scale]
  verbs: [get, list, watch, patch]
- apiGroups: [apps.openshift.io]
  resources: [deploymentconfigs, deploymentconfigs/scale]
  verbs: [get, list, watch, patch]
- apiGroups: [argoproj.io]
  resources: [rollouts, rollouts/scale]
  verbs: [get, list, watch, patch]
- apiGroups: [batch]
  resources: [cronjobs]
  verbs: [get, list, patch]
- apiGroups: [keda.sh]
  resources: [scaledobjects]
  verbs: [get, list, patch]
- apiGroups: [autoscaling]
  resources: [horizontalpodautoscalers]
  verbs: [list]
- apiGroups: [policy]
  resources: [poddisruptionbudgets]
  verbs: [list]
- apiGroups: [""]
  resources: [pods]
  verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: kubectl-deploy-scale}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kubectl-deploy-scale}
subjects: [{kind: ServiceAccount, name: scale}]
