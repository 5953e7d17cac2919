# A service account and a role for each verb. Leave out the verbs that you do not run.
namespace: kubectl-deploy
resources:
- namespace.yaml
- leases.yaml
- rollout-latest.yaml
- trigger-status.yaml
- scale.yaml
- expose-job.yaml
- prune-plans.yaml
