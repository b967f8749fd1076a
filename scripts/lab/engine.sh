# shellcheck shell=bash
# An empty Docker engine for a test, which leaves the machine's own alone. It is the first dockerd on
# PATH, keeps all that it has under $lab/engine, and listens on $socket. The caller sets both.

die() {
	echo "$(basename "$0" .sh): $*" >&2
	exit 1
}

# start_engine [SETTINGS] takes the text of a daemon.json.
# The engine has its own processes, mounts and network, so all that it started ends with it.
start_engine() {
	local deadline=$((SECONDS + 120))
	mkdir "${lab:?}/engine"
	echo "${1:-"{}"}" >"$lab/engine/daemon.json"
	unshare --pid --kill-child --mount-proc --net sh -c 'mount -t tmpfs run /run && ip link set lo up && dockerd "$@"' sh \
		--config-file "$lab/engine/daemon.json" --host "unix://${socket:?}" --group docker --data-root "$lab/engine/data" \
		--cgroup-parent "/${lab##*/}" --exec-opt native.cgroupdriver=cgroupfs &>"$lab/engine/log" &
	engine=$!
	until ask_engine _ping &>/dev/null; do
		if ((SECONDS >= deadline)) || [[ ! -e /proc/$engine ]]; then
			die "the engine gave no answer: $(tail "$lab/engine/log")"
		fi
		sleep 0.5
	done
}

stop_engine() {
	[[ -n ${engine:-} ]] || return 0
	# Ending the namespace's first process ends the rest, and unshare waits for that.
	kill -KILL "$(ps -o pid= --ppid "$engine" | tr -d ' ')" || true
	wait "$engine" 2>/dev/null || true
	engine=
	rm -rf "$lab/engine"
	find /sys/fs/cgroup -depth -type d -path "*/${lab##*/}*" -delete
}

ask_engine() { curl --silent --fail --noproxy '*' --unix-socket "$socket" "http://docker/$1"; }

# expect_none WHAT QUERY fails unless the engine answers with an empty list.
expect_none() {
	local found
	found=$(ask_engine "$2")
	[[ $found == '[]' ]] || die "the engine has $1: $found"
}

# check_smoke SUMMARY judges the output of `rundata run smoke --json`, and what it left on the engine.
check_smoke() {
	local images
	[[ $(grep -c '"counts_verified": true' "$1") == 5 ]] || die "smoke did not verify five runs"
	grep -q '"blocks_moved": [1-9]' "$1" || die "smoke moved no block"
	images=$(ask_engine 'images/json?all=1')
	[[ $images == *'"rundata:'* ]] || die "smoke used another engine"
	! grep -Eq '"RepoTags":(null|\[\]|\["<none>)' <<<"$images" || die "the engine has an untagged image: $images"
	expect_none 'a container' 'containers/json?all=1'
	expect_none 'a network' 'networks?filters=%7B%22type%22:%5B%22custom%22%5D%7D' # {"type":["custom"]}
}
