apiVersion: batch/v1
kind: CronJob
metadata: {name: rollout-latest}
spec:
  schedule: "*/15 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        spec:
          restartPolicy: Never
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
            securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
            resources: {requests: {cpu: 10m, memory: 128Mi}}
