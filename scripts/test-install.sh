#!/usr/bin/env bash
# Usage: test-install.sh [install] [dist]
# Checks that each way of installing runs `smoke` with no checkout, no image and no root. Runs as root on Linux.
# Each gets an empty Docker engine of its own, and the machine's engine is not touched.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
cd "$(dirname "${BASH_SOURCE[0]}")/.."

die() {
	echo "test-install: $*" >&2
	exit 1
}

# The engine has its own processes, mounts and network, so all that it started ends with it.
start_engine() {
	local deadline=$((SECONDS + 120))
	mkdir "$lab/engine"
	echo '{}' >"$lab/engine/daemon.json"
	unshare --pid --kill-child --mount-proc --net sh -c 'mount -t tmpfs run /run && ip link set lo up && dockerd "$@"' sh \
		--config-file "$lab/engine/daemon.json" --host "unix://$socket" --group docker --data-root "$lab/engine/data" \
		--cgroup-parent "/${lab##*/}" --exec-opt native.cgroupdriver=cgroupfs &>"$lab/engine/log" &
	engine=$!
	until ask_engine _ping &>/dev/null; do
		((SECONDS < deadline)) || die "the engine gave no answer: $(tail "$lab/engine/log")"
		sleep 0.5
	done
}

stop_engine() {
	[[ -n ${engine:-} ]] || return 0
	# Ending the namespace's first process ends the rest, and unshare waits for that.
	kill -KILL "$(ps -o pid= --ppid "$engine" | tr -d ' ')" || true
	wait "$engine" || true
	engine=
	rm -rf "$lab/engine"
	find /sys/fs/cgroup -depth -type d -path "*/${lab##*/}*" -delete
}

ask_engine() { curl --silent --fail --noproxy '*' --unix-socket "$socket" "http://docker/$1"; }

# as_user [VARIABLE=VALUE...] COMMAND... runs as nobody, in the docker group. Java does not read HOME.
as_user() {
	setpriv --reuid nobody --regid "$(id -g nobody)" --groups docker \
		env --chdir "$home" -u DOCKER_HOST -u DOCKER_CONTEXT -u DOCKER_CONFIG -u DOCKER_CERT_PATH -u RUNDATA_AGENT \
		HOME="$home" MAVEN_OPTS="${MAVEN_OPTS:-} -Duser.home=$home" "$@"
}

# from_a_copy ARGUMENT... runs make in a copy of the checkout, keeps its archives, and deletes it.
from_a_copy() {
	mkdir "$lab/checkout"
	git ls-files -z --cached --others --exclude-standard | tar --null --ignore-failed-read --files-from - -c | tar -x -C "$lab/checkout"
	make --no-print-directory -C "$lab/checkout" "$@"
	if [[ -d $lab/checkout/dist ]]; then mv "$lab/checkout/dist" "$lab"; fi
	rm -rf "$lab/checkout"
}

# runs_smoke [VARIABLE=VALUE...] PROGRAM
runs_smoke() {
	start_engine
	[[ $(ask_engine images/json) == '[]' ]] || die "the new engine has an image"
	as_user "$@" --version
	as_user "$@" run smoke --json >"$lab/summary.json"
	[[ $(grep -c '"counts_verified": true' "$lab/summary.json") == 5 ]] || die "smoke did not verify five runs"
	grep -q '"blocks_moved": [1-9]' "$lab/summary.json" || die "smoke moved no block"
	[[ $(ask_engine images/json) == *'"rundata:'* ]] || die "smoke used another engine"
	[[ $(ask_engine 'containers/json?all=1') == '[]' ]] || die "smoke left a container"
	stop_engine
}

# This one finds the engine through DOCKER_HOST.
test_install() {
	local prefix="$lab/Zoë's programs"
	from_a_copy install "PREFIX=$prefix"
	runs_smoke "DOCKER_HOST=unix://$socket" "$prefix/bin/rundata"
	scripts/package.sh uninstall --prefix "$prefix"
	[[ -z $(find "$prefix" -type f) ]] || die "uninstalling left files in $prefix"
}

# This one finds it through the current context, and is run through a link.
test_dist() {
	from_a_copy dist "PLATFORMS=linux/$(go env GOHOSTARCH)"
	(cd "$lab/dist" && sha256sum --check SHA256SUMS)
	as_user tar -xzf "$lab"/dist/*.tar.gz
	as_user ln -s "$home"/rundata-*/bin/rundata linked
	as_user docker context create lab --docker "host=unix://$socket"
	as_user docker context use lab
	runs_smoke ./linked
}

((EUID == 0)) || die "starting an engine takes root: run sudo make test-install"
lab=$(mktemp -d /var/tmp/rundata-install.XXXXXX)
readonly lab home=$lab/home socket=$lab/engine/socket
trap 'stop_engine; rm -rf "$lab"' EXIT
chmod 755 "$lab"
install -d -o nobody "$home"
(($# > 0)) || set -- install dist
for way; do
	"test_$way"
	echo "test-install: make $way passed"
done
