#!/usr/bin/env bash
# Usage: install-packages.sh PACKAGE...
# Installs Debian packages; 'A | B' means A where this release has it, else B. Runs as root.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive

# A broken third-party source should not stop us. If it matters, the next command says so.
apt-get update -qq || true
# A machine that has just booted is often busy with its own upgrades.
apt-get satisfy -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "$@" </dev/null
