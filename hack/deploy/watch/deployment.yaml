apiVersion: apps/v1
kind: Deployment
metadata: {name: rollout-latest}
spec:
  replicas: 2
  selector: {matchLabels: {app.kubernetes.io/name: kubectl-deploy, app.kubernetes.io/component: rollout-latest}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: kubectl-deploy, app.kubernetes.io/component: rollout-latest}
    spec:
      serviceAccountName: rollout-latest
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
      - name: kubectl-deploy
        image: kubectl-deploy
        args:
        - rollout-latest
        - --all-namespaces
        - --selector=kubectl-deploy/auto=true
        - --allow-registry=registry.example.com # Name your own.
        - --rollback-on-failure
        - --watch
        - --leader-elect
        - --listen=:8080
        securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
        resources: {requests: {cpu: 10m, memory: 128Mi}}
        ports: [{name: http, containerPort: 8080}]
        livenessProbe: {httpGet: {path: /healthz, port: http}}
