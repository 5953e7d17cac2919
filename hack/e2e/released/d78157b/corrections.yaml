# The expectations of this release that a corrected result has changed. Each is applied, in order, to a temporary copy.
#
# - file: transcripts/scale/park.txtar
#   old: |
#     text that the file holds exactly once,
#     on any number of lines
#   new: |
#     what stands in its place
#   reason: Why the released result was wrong.
