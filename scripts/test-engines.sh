#!/usr/bin/env bash
# Usage: test-engines.sh [oldest] [newest]
# Checks that `smoke` builds its image, passes and leaves nothing behind, on the oldest Docker engine that
# rundata supports and on the newest that Debian packages. Runs as root on Debian, after `make build`.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=scripts/lab/engine.sh
. scripts/lab/engine.sh

# runs_smoke SUITE SETTINGS EXPECTED needs the engine of a Debian suite to say EXPECTED of itself.
# The machine's own runc starts the containers, since a newer one may need a newer C library.
runs_smoke() {
	local programs=$lab/$1
	scripts/lab/unpack-debian.sh "$1" "$programs" docker.io containerd
	PATH=$programs/usr/sbin:$programs/usr/bin:$PATH start_engine "$2"
	[[ $(ask_engine info) == *"$3"* ]] || die "the engine of $1 does not report $3"
	expect_none 'an image' 'images/json?all=1'
	DOCKER_HOST=unix://$socket bin/rundata run smoke --json --out "$lab/results-$1" >"$lab/summary.json"
	check_smoke "$lab/summary.json"
	stop_engine
	echo "test-engines: smoke passed on $("$programs/usr/sbin/dockerd" --version)"
}

test_oldest() { runs_smoke bookworm '{}' '"ServerVersion":"20.10.'; }

# New engines keep their images in containerd, and old ones by themselves.
test_newest() { runs_smoke sid '{"features": {"containerd-snapshotter": true}}' io.containerd.snapshotter; }

((EUID == 0)) || die "starting an engine takes root: run sudo make test-engines"
lab=$(mktemp -d /var/tmp/rundata-engines.XXXXXX)
readonly lab socket=$lab/engine/socket
trap 'stop_engine; rm -rf "$lab"' EXIT
(($# > 0)) || set -- oldest newest
for age; do
	"test_$age"
done
