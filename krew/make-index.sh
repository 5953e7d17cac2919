#!/bin/sh
# Adds a release's manifest to a custom krew index, which is a git repository of its own. It pushes nothing.
# Usage: krew/make-index.sh MANIFEST INDEX_DIRECTORY
set -eu
manifest=${1:?give the manifest, such as dist/deploy.yaml}
index=${2:?give the directory of the index}

version=$(sed -n 's/^ *version: //p' "$manifest")
mkdir -p "$index/plugins"
[ -d "$index/.git" ] || git init --quiet --initial-branch=main "$index"
cp "$manifest" "$index/plugins/deploy.yaml"
git -C "$index" add plugins/deploy.yaml
git -C "$index" diff --cached --quiet || git -C "$index" commit --quiet --message "Release deploy $version"
echo "$index has deploy $version"
