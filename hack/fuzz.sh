#!/bin/sh
# Runs each fuzz target in turn, as go test takes only one at a time, and lists those that fail.
# A failing input is kept under the package's testdata/fuzz. Commit it, and it is a seed from then on.
# Usage: hack/fuzz.sh TIME [PATTERN]
set -eu
cd "$(dirname "$0")/.."

targets=$(grep -rEo --include='*_test.go' '^func Fuzz[[:alnum:]_]*' . | sed 's|/[^/]*:func |:|' | LC_ALL=C sort)
targets=$(echo "$targets" | grep -E -- "${2:-.}") || {
	echo "no fuzz target matches ${2:-}" >&2
	exit 1
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
built=
failed=
for target in $targets; do
	echo "$target"
	package=${target%:*}
	# Linking can take longer than fuzzing, so the targets of a package share one binary.
	if [ "$package" != "$built" ]; then
		go test -c -fuzz=. -o "$work/fuzz.test" "$package"
		cache=$(go env GOCACHE)/fuzz/$(go list "$package")
		built=$package
	fi
	# By default each new input may be minimized for a minute, which is all of a short run.
	if ! (cd "$package" && "$work/fuzz.test" -test.run='^$' -test.fuzz="^${target#*:}\$" -test.fuzztime="$1" \
		-test.fuzzminimizetime=200x -test.fuzzcachedir="$cache") >"$work/log" 2>&1; then
		cat "$work/log"
		failed="$failed $target"
	fi
done
if [ -n "$failed" ]; then
	echo "These failed:$failed" >&2
	exit 1
fi
