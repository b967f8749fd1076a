#!/usr/bin/env bash
# Installs and starts what this host lacks, and prints nothing when it lacks nothing.
# docs/setup.md describes each step. Keep to Bash 3.2, which is what macOS has.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=scripts/setup/host.sh
. "$root/scripts/setup/host.sh"
# shellcheck source=scripts/setup/engine.sh
. "$root/scripts/setup/engine.sh"

need_engine
install_needed
ensure_engine
