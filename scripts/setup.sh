#!/usr/bin/env bash
# Usage: setup.sh [go|testbed|test|lint]
# Installs and starts what this host lacks for that purpose, and prints nothing when it lacks nothing.
# docs/setup.md describes each step. Keep to Bash 3.2, which is what macOS has.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=scripts/setup/host.sh
. "$root/scripts/setup/host.sh"
# shellcheck source=scripts/setup/go.sh
. "$root/scripts/setup/go.sh"
# shellcheck source=scripts/setup/engine.sh
. "$root/scripts/setup/engine.sh"
# shellcheck source=scripts/setup/tools.sh
. "$root/scripts/setup/tools.sh"

purpose=${1:-test}
case $purpose in
go) ;;
testbed)
	need_engine
	need_image_tools
	;;
test)
	need_engine
	need_image_tools
	need_python
	;;
lint)
	need_python
	have git || need git git
	have shellcheck || need shellcheck shellcheck
	;;
*)
	say "unknown purpose \"$purpose\": choose go, testbed, test or lint"
	exit 2
	;;
esac
have make || need make make
need_go
install_needed

ensure_go
case $purpose in
testbed | test) ensure_engine ;;
lint) ensure_linters ;;
esac
