#!/bin/sh
# Runs a development tool at its pinned version, installing it in the user's cache first if need be.
# Usage: hack/tool.sh NAME [ARGUMENT...], or hack/tool.sh NAME --path to print where it is.
set -eu

name=$1
shift
case $name in
golangci-lint) version=2.12.2 conda=yes module=github.com/golangci/golangci-lint/v2/cmd/golangci-lint ;;
goreleaser) version=2.11.2 conda=yes module=github.com/goreleaser/goreleaser/v2 ;;
krew | validate-krew-manifest) version=0.4.3 conda=no module=sigs.k8s.io/krew/cmd/$name ;;
*)
	echo "unknown tool: $name" >&2
	exit 1
	;;
esac

dir=${XDG_CACHE_HOME:-$HOME/.cache}/kubectl-deploy/$name-$version
if [ ! -x "$dir/bin/$name" ]; then
	echo "Installing $name $version in $dir" >&2
	rm -rf "$dir"
	# A ready build saves minutes of compiling.
	installer=$(command -v micromamba || command -v mamba || command -v conda || true)
	if [ "$conda" = yes ] && [ -n "$installer" ]; then
		"$installer" create --yes --quiet --prefix "$dir" --override-channels --channel conda-forge "$name=$version" >&2
	else
		GOBIN=$dir/bin go install "$module@v$version"
	fi
fi
[ "${1:-}" != --path ] || exec echo "$dir/bin/$name"
exec "$dir/bin/$name" "$@"
