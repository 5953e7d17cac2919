apiVersion: v1
kind: ServiceAccount
metadata: {name: freeze}
---
# RBAC cannot limit a create to one name, so bind this with a RoleBinding in each namespace that is to be frozen.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: kubectl-deploy-freeze}
rules:
- {apiGroups: [""], resources: [configmaps], verbs: [create]}
- {apiGroups: [""], resources: [configmaps], resourceNames: [kubectl-deploy-freeze], verbs: [get, patch, delete]}
