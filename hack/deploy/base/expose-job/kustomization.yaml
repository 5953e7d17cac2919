namespace: kubectl-deploy
resources:
- rbac.yaml
- lease.yaml
