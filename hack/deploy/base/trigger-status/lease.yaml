# For --leader-elect. A create cannot be limited by name.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: trigger-status-lease}
rules:
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [kubectl-deploy-trigger-status], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: trigger-status-lease}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: trigger-status-lease}
subjects: [{kind: ServiceAccount, name: trigger-status}]
