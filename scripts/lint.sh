#!/usr/bin/env bash
# Runs every static check, and fails at the end if any did. `make lint` installs the tools first.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export RUFF_CACHE_DIR=.tools/ruff-cache MYPY_CACHE_DIR=.tools/mypy-cache
failed=()

check() {
	local name=$1
	shift
	echo "lint: $name"
	"$@" || failed+=("$name")
}

# on_files PATTERN COMMAND... runs the command on the project's matching files, committed or not.
on_files() {
	local pattern=$1 file files=()
	shift
	while IFS= read -r -d '' file; do
		if [[ -f $file ]]; then files+=("$file"); fi
	done < <(git ls-files -z --cached --others --exclude-standard -- "$pattern")
	if ((${#files[@]} == 0)); then
		echo "git lists no file that matches $pattern" >&2
		return 1
	fi
	"$@" "${files[@]}"
}

is_gofmt_clean() {
	local changes
	changes=$("$(go env GOROOT)/bin/gofmt" -d "$@") && [[ -z $changes ]] && return
	echo "$changes"
	return 1
}

check gofmt on_files '*.go' is_gofmt_clean
check 'go mod tidy' go mod tidy -diff
check 'go vet' env GOOS=linux go vet ./...
check 'go vet for macOS' env GOOS=darwin go vet ./...
check golangci-lint .tools/golangci-lint run --allow-parallel-runners ./...
check shellcheck on_files '*.sh' shellcheck --external-sources .ci/run
check 'ruff check' on_files '*.py' .tools/venv/bin/ruff check
check 'ruff format' on_files '*.py' .tools/venv/bin/ruff format --diff
check mypy on_files '*.py' .tools/venv/bin/mypy --strict

if ((${#failed[@]} > 0)); then
	printf 'lint: FAILED: %s\n' "${failed[@]}" >&2
	exit 1
fi
