# Does the same as ../watch, in one run every quarter of an hour.
namespace: kubectl-deploy
resources:
- ../base/namespace
- ../base/rollout-latest
- cronjob.yaml
