#!/usr/bin/env bash
# Takes a release for this machine through krew, in a scratch directory. Start it with make release-check.
set -euo pipefail
cd "$(dirname "$0")/.."
: "${REGISTRY:?run this inside a sandbox, with make release-check}"

scratch=$(mktemp -d)
mkdir "$scratch/site"
sandbox serve "$scratch/site" >"$scratch/url" &
trap 'kill $!; rm -rf "$scratch"' EXIT
until [ -s "$scratch/url" ]; do sleep 0.1; done

RELEASE_URL=$(cat "$scratch/url")
export RELEASE_URL KREW_ROOT=$scratch/krew KREW_NO_UPGRADE_CHECK=1 PATH=$scratch/krew/bin:$scratch/tools:$PATH
export GIT_AUTHOR_NAME=check GIT_AUTHOR_EMAIL=check@example.com GIT_COMMITTER_NAME=check GIT_COMMITTER_EMAIL=check@example.com

step() { printf '\n== %s\n' "$*"; }
# The validator, too, calls krew through kubectl.
mkdir "$scratch/tools"
ln -s "$(hack/tool.sh krew --path)" "$scratch/tools/kubectl-krew"
krew() { kubectl krew "$@"; }
release() {
	SNAPSHOT_VERSION=$1 hack/snapshot.sh "$scratch/site/v$1" host
	krew/make-index.sh "$scratch/site/v$1/deploy.yaml" "$scratch/index"
}
expect() {
	local want=$1 got
	shift
	got=$("$@")
	[[ $got == *"$want"* ]] || { printf 'expected "%s" from %s, and got:\n%s\n' "$want" "$*" "$got" >&2 && return 1; }
}

step "Build and validate"
release 0.0.1
krew index add local "file://$scratch/index"
hack/tool.sh validate-krew-manifest -manifest "$scratch/site/v0.0.1/deploy.yaml"

step "Install from the archive"
krew/install.sh "$scratch/site/v0.0.1"
expect v0.0.1 kubectl deploy version
krew uninstall deploy

step "Install from a custom index, and upgrade"
krew install local/deploy
kubectl deploy completion install
release 0.0.2
krew upgrade
expect v0.0.2 kubectl deploy version

step "Use it"
sandbox push "$REGISTRY/web:1"
kubectl create deployment web --image="$REGISTRY/web:1"
kubectl rollout status deploy/web --timeout=1m
sandbox push "$REGISTRY/web:1"
expect "rolled out" kubectl deploy rollout-latest web --wait
sandbox push "$REGISTRY/web:2"
expect "1 image" kubectl deploy outdated
expect "rolled out" kubectl deploy release "$REGISTRY/web:2" --soak=1s
kubectl create namespace prod
kubectl create deployment web --image="$REGISTRY/web:1" -n prod
expect "rolled out" kubectl deploy promote --from default -n prod --soak=1s
expect promote kubectl deploy history -n prod
kubectl create deployment web --image="$REGISTRY/web:1" --dry-run=client -o yaml >"$scratch/web.yaml"
expect updated kubectl deploy bump "$scratch/web.yaml" --from-cluster
expect undone kubectl deploy undo --yes
expect deploy/web kubectl __complete deploy rollout-latest deploy/

step "Uninstall"
krew uninstall deploy
[ ! -e "$KREW_ROOT/bin/kubectl-deploy" ]

step "go install"
GOBIN=$scratch/gobin go install ./cmd/kubectl-deploy
expect "kubectl deploy version" "$scratch/gobin/kubectl-deploy" version
echo "The release check passed."
