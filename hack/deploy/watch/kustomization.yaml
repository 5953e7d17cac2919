# Keeps the workloads labelled kubectl-deploy/auto=true on their newest image.
namespace: kubectl-deploy
resources:
- ../base/namespace
- ../base/rollout-latest
- deployment.yaml
