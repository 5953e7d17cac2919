namespace: kubectl-deploy
resources:
- rbac.yaml
