# For --leader-elect. A create cannot be limited by name.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: prune-plans-lease}
rules:
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [kubectl-deploy-prune-plans], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: prune-plans-lease}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: prune-plans-lease}
subjects: [{kind: ServiceAccount, name: prune-plans}]
