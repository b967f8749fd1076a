#!/usr/bin/env bash
# Usage: fuzz.sh [TIME]
# Gives every fuzz test its turn, as `go test` fuzzes only one at a time.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

status=0
while IFS=: read -r file declaration; do
	echo "fuzz: $file ${declaration#func }"
	# By default, shrinking each new input would take up the whole of a short turn.
	go test -run '^$' -fuzz "^${declaration#func }\$" -fuzztime "${1:-10s}" -fuzzminimizetime 20x "./${file%/*}" </dev/null || status=1
done < <(git grep --untracked --only-matching '^func Fuzz[[:alnum:]]*' -- '*_test.go')
exit "$status"
