apiVersion: v1
kind: ServiceAccount
metadata: {name: outdated}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: kubectl-deploy-outdated}
rules:
- {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets], verbs: [get, list]}
- {apiGroups: [batch], resources: [cronjobs], verbs: [get, list]}
- {apiGroups: [apps.openshift.io], resources: [deploymentconfigs], verbs: [get, list]}
- {apiGroups: [argoproj.io], resources: [rollouts], verbs: [get, list]}
- {apiGroups: [serving.knative.dev], resources: [services], verbs: [get, list]}
- {apiGroups: [""], resources: [pods, serviceaccounts], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: kubectl-deploy-outdated}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kubectl-deploy-outdated}
subjects: [{kind: ServiceAccount, name: outdated}]
