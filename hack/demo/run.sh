#!/usr/bin/env bash
# Plays every scene in this directory, each in a namespace of its own. Start it with make demo.
set -euo pipefail
cd "$(dirname "$0")"
: "${REGISTRY:?run this inside a sandbox, with make demo}"

say() { printf '\n# %s\n' "$*"; }
show() {
	printf '$ %s\n' "$*"
	"$@"
}
show_failing() { if show "$@"; then return 1; fi; }
quietly() { "$@" >/dev/null; }

for scene in [0-9]-*.sh; do
	name=${scene#*-}
	name=${name%.sh}
	printf '\n======== %s ========\n' "$name"
	quietly kubectl create namespace "$name"
	quietly kubectl config set-context --current --namespace="$name"
	# shellcheck source=/dev/null
	. "./$scene"
done
