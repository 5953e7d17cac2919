#!/usr/bin/env bash
# Sets the scene of docs/runbook.md in a sandbox: a good release, and then a Helm upgrade whose pods crash.
set -euo pipefail
chart=$(dirname "$0")/chart

# It changes the cluster, so that must not be anyone's own.
if [ -z "${REGISTRY:-}" ] || [ "$(kubectl config current-context 2>/dev/null)" != sandbox ]; then
	echo "Run this in a fresh sandbox; make sandbox says how." >&2
	exit 1
fi

{
	for image in api:1.4.0 worker:2.0.0 worker:2.1.0; do
		sandbox push "$REGISTRY/shop/$image"
	done
	kubectl create deployment worker --image="$REGISTRY/shop/worker:2.0.0"
	helm install shop "$chart" --set "image=$REGISTRY/shop/api:1.4.0"
	kubectl deploy wait --all --soak=1s
	kubectl deploy release "$REGISTRY/shop/worker:2.1.0" --soak=1s
	helm upgrade shop "$chart" --reuse-values --set database=postgres://db2/shop --set 'args={--crash}'
} >/dev/null 2>&1

if ! kubectl deploy wait deploy/api >/dev/null 2>&1; then
	echo "Something is wrong with the shop."
fi
