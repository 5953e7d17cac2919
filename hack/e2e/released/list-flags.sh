#!/bin/sh
# Prints a binary's verbs and flags, one a line, as "VERB", "VERB --FLAG" or "VERB --FLAG -SHORTHAND".
# Usage: list-flags.sh PLUGIN
set -eu

plugin=$1
# Completion leaves these out, as they are hidden.
hidden='--allow-missing-template-keys --show-managed-fields --template'

complete() { "$plugin" __complete "$@" 2>/dev/null | cut -f1 | grep -v '^:' || true; }

# The top level sorts its verbs under headings that may change. Further down, completion would offer objects too.
verbs() {
	if [ $# -eq 0 ]; then
		complete '' | grep -vx help
	else
		"$plugin" "$@" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z-]*\) .*/\1/p'
	fi
}

list() {
	[ $# -eq 0 ] || echo "$*"
	complete "$@" - | awk -v verb="${*:+$* }" '
		/^--/ { printf "%s%s%s", (NR > 1 ? "\n" : ""), verb, $0; next }
		{ printf " %s", $0 }
		END { print "" }'
	for flag in $hidden; do
		"$plugin" "$@" "$flag=true" --help >/dev/null 2>&1 && echo "${*:+$* }$flag"
	done
	for verb in $(verbs "$@"); do
		(list "$@" "$verb")
	done
}

list
