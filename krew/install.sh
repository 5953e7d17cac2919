#!/bin/sh
# Installs this machine's archive from a snapshot with the real krew, in place of any earlier install.
# Usage: krew/install.sh DIST_DIRECTORY
set -eu
dist=${1:?give the directory of the snapshot}
krew() { "$(dirname "$0")/../hack/tool.sh" krew "$@"; }

if krew list 2>/dev/null | grep -Eq '(^|/)deploy( |$)'; then
	krew uninstall deploy
fi
krew install --manifest="$dist/deploy.yaml" --archive="$dist/kubectl-deploy_$(go env GOOS)_$(go env GOARCH).tar.gz"
