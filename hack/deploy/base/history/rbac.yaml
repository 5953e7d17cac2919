apiVersion: v1
kind: ServiceAccount
metadata: {name: history}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: kubectl-deploy-history}
rules:
- {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [get, list]}
- {apiGroups: [batch], resources: [cronjobs], verbs: [get, list]}
- {apiGroups: [apps.openshift.io], resources: [deploymentconfigs], verbs: [get, list]}
- {apiGroups: [argoproj.io], resources: [rollouts], verbs: [get, list]}
- {apiGroups: [serving.knative.dev], resources: [services], verbs: [get, list]}
# These keep the earlier templates, and the runs that kubectl rollout undo takes from a Deployment.
- {apiGroups: [apps], resources: [replicasets, controllerrevisions], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: kubectl-deploy-history}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kubectl-deploy-history}
subjects: [{kind: ServiceAccount, name: history}]
