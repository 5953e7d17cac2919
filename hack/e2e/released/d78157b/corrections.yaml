# The expectations of this release that a corrected result has changed. Each is applied, in order, to a temporary copy.
#
# - file: transcripts/scale/park.txtar
#   old: |
#     text that the file holds exactly once,
#     on any number of lines
#   new: |
#     what stands in its place
#   reason: Why the released result was wrong.

- file: transcripts/status/page.txtar
  old: |
    +complete +newer waits +hpa/web$'
  new: |
    +complete +update available +hpa/web$'
  reason: A table's "newer waits" did not tell a newcomer that an update is available. The report's state is as it was.
- file: transcripts/status/page.txtar
  old: |
    .* newer waits$'
  new: |
    .* update available$'
  reason: It is the same cell, in the table of image triggers.
- file: transcripts/engine/bulk.txtar
  old: |
    proxy requests 2 watch=true
  new: |
    proxy requests 3 watch=true
  reason: An old pod with the same image was taken for a new one. Telling them apart takes a watch of the ReplicaSets.
- file: transcripts/rollout/warnings.txtar
  old: |
    the next upgrade by Helm release shop may put the old image back'
  new: |
    Helm release shop will put the old image back at its next upgrade or rollback'
  reason: The upgrade really ended in a conflict, and now always puts the image back. The finding's code is as it was.
- file: transcripts/rollout/warnings.txtar
  old: |
    apps may put the old image back'
  new: |
    apps will put the old image back at its next reconcile'
  reason: Flux always does, and the warning now says when. The finding's code is as it was.
- file: transcripts/rollout/warnings.txtar
  old: |
    application shop may put the old image back'
  new: |
    application shop will put the old image back at its next sync'
  reason: It is the same warning, for Argo CD.
- file: transcripts/rollout/same_tag.txtar
  old: |
    registry requests 0 '^GET .*/manifests/'
  new: |
    registry requests 1 '^GET .*/manifests/'
  reason: An image for another platform was written. Checking that takes one fetch of each new manifest.
- file: transcripts/rollout/kinds.txtar
  old: |
    registry requests 1 /manifests/
  new: |
    registry requests 2 /manifests/
  reason: It is the same fetch.
- file: transcripts/engine/bulk.txtar
  old: |
    registry requests 1 /manifests/
  new: |
    registry requests 2 /manifests/
  reason: It is the same fetch.
- file: transcripts/status/page.txtar
  old: |
    +complete +up to date +parked, was 2$'
  new: |
    +complete +tag unchanged +parked, was 2$'
  reason: An image was called up to date although no higher version had been looked for. The report is as it was.
- file: transcripts/status/health.txtar
  old: |
    +pods failing +up to date'
  new: |
    +pods failing +tag unchanged'
  reason: It is the same cell.
- file: transcripts/expose/services.txtar
  old: |
    <node>:3\d{4} .* created$'
  new: |
    127.0.0.1:3\d{4} .* created$'
  reason: A placeholder stood where an address belongs. It still does for a user who may not list nodes.
- file: transcripts/trigger/many.txtar
  old: |
    proxy requests 9 .
    load more.yaml
    proxy reset
    kubectl deploy trigger-status --broker default
    proxy requests 9 .
  new: |
    proxy requests 10 .
    load more.yaml
    proxy reset
    kubectl deploy trigger-status --broker default
    proxy requests 10 .
  reason: A targetPort that no pod declares was called ok. Checking it takes a read of one pod of each Service.
- file: transcripts/trigger/repair.txtar
  old: |
    repaired: it has no Subscription'
  new: |
    repaired: created its missing Subscription'
  reason: The note said that the Trigger had no Subscription after it had got one. Its code is as it was.
