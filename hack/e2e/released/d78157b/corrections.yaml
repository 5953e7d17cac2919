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
