#!/usr/bin/env bash
# Installs the named Debian packages. Runs as root.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive
apt-get update -qq
apt-get install -qq --no-install-recommends "$@" </dev/null
