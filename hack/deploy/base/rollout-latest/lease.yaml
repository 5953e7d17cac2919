# For --leader-elect. A create cannot be limited by name.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: rollout-latest-lease}
rules:
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [kubectl-deploy-rollout-latest], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: rollout-latest-lease}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: rollout-latest-lease}
subjects: [{kind: ServiceAccount, name: rollout-latest}]
