#!/bin/sh
# Builds archives and the krew manifest into a directory, without a tag, a remote or the image.
# Usage: hack/snapshot.sh DIRECTORY [host]
set -eu
dist=${1:?give the directory to build into}
cd "$(dirname "$0")/.."

config=$(mktemp)
trap 'rm -f "$config"' EXIT
# goreleaser has no flag for either the directory or a single platform.
narrow=
[ "${2:-}" != host ] || narrow="s/goos: \[linux.*/goos: [$(go env GOOS)]/; s/goarch: .*/goarch: [$(go env GOARCH)]/"
{
	sed "$narrow" .goreleaser.yaml
	echo "dist: \"$dist\""
} >"$config"
hack/tool.sh goreleaser release --config "$config" --snapshot --clean --skip=ko --timeout=2h
mv "$dist/krew/deploy.yaml" "$dist/deploy.yaml"
rmdir "$dist/krew"
