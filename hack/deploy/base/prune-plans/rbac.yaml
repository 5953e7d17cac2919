apiVersion: v1
kind: ServiceAccount
metadata: {name: prune-plans}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: kubectl-deploy-prune-plans}
rules:
- apiGroups: [servicecatalog.k8s.io]
  resources: [clusterserviceplans, serviceplans, clusterserviceclasses, serviceclasses]
  verbs: [get, list, watch, delete]
- apiGroups: [servicecatalog.k8s.io]
  resources: [serviceinstances]
  verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: kubectl-deploy-prune-plans}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kubectl-deploy-prune-plans}
subjects: [{kind: ServiceAccount, name: prune-plans}]
