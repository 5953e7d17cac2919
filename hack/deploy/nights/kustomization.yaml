# Parks a namespace on weekday evenings, and restores it on weekday mornings.
namespace: kubectl-deploy
resources:
- ../base/namespace
- ../base/scale
- park.yaml
- restore.yaml
