# For --leader-elect. A create cannot be limited by name.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: expose-job-lease}
rules:
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [kubectl-deploy-expose-job], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: expose-job-lease}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: expose-job-lease}
subjects: [{kind: ServiceAccount, name: expose-job}]
