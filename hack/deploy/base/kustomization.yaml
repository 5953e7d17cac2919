# A service account and a role for every verb. Each directory can also be used alone.
resources:
- namespace
- rollout-latest
- release
- promote
- history
- wait
- outdated
- undo
- freeze
- trigger-status
- scale
- expose-job
- prune-plans
