apiVersion: batch/v1
kind: CronJob
metadata:
  name: restore
  # Otherwise a search of every namespace would suspend the pair itself.
  annotations: {kubectl-deploy/park: never}
spec:
  schedule: "0 7 * * 1-5"
  timeZone: Etc/UTC
  startingDeadlineSeconds: 3600
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3
      template:
        spec:
          restartPolicy: Never
          serviceAccountName: scale
          securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
          containers:
          - name: kubectl-deploy
            image: kubectl-deploy
            args:
            - scale
            - --restore
            - --all
            - --cronjobs
            - --namespace=staging # Name your own.
            securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
            resources: {requests: {cpu: 10m, memory: 128Mi}}
