#!/usr/bin/env bash
# Usage: start-engine.sh [USER]
# Starts the local Docker engine unless it answers, and lets USER reach it. Runs as root.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=scripts/setup/host.sh
. "$root/scripts/setup/host.sh"
# shellcheck source=scripts/setup/engine.sh
. "$root/scripts/setup/engine.sh"

readonly log=/var/log/rundata-dockerd.log
readonly engine_pid_file=/var/run/docker.pid
readonly containerd_pid_file=/var/run/docker/containerd/containerd.pid
readonly patience_seconds=90

# is_running PID_FILE PROGRAM is false for a zombie, and for another program that was given the old id.
is_running() {
	[[ -s $1 ]] && grep -qs "^[0-9]* ($2) [^Z]" "/proc/$(<"$1")/stat"
}

# The engine outlives this script, so it must hold none of the caller's locks, pipes or terminal.
close_inherited_descriptors() {
	local path descriptor
	for path in /proc/self/fd/*; do
		descriptor=${path##*/}
		((descriptor <= 2)) || exec {descriptor}>&-
	done
}

# The namespace keeps the engine away from the host's routes and firewall. It has no name, so it
# ends with the engine and leaves nothing stale.
start_without_init() {
	is_running "$engine_pid_file" dockerd && return
	rm -f "$engine_pid_file" "$local_socket"
	is_running "$containerd_pid_file" containerd || rm -f "$containerd_pid_file"
	(
		cd /
		close_inherited_descriptors
		exec setsid --fork unshare --net sh -c 'ip link set lo up && exec dockerd'
	) </dev/null >"$log" 2>&1
}

await_engine() {
	local deadline=$((SECONDS + patience_seconds))
	until engine_answers "$local_socket"; do
		if ((SECONDS >= deadline)); then
			tail -n 20 "$log" >&2
			die "the Docker engine did not answer within $patience_seconds s; its log is $log"
		fi
		sleep 0.2
	done
}

if ! engine_answers "$local_socket"; then
	if [[ -d /run/systemd/system ]]; then
		systemctl start docker
	else
		start_without_init
		await_engine
	fi
fi

if (($# > 0)); then
	# A new group counts only from the next login. Owning the socket covers the time until then.
	usermod --append --groups docker "$1"
	chown "$1" "$local_socket"
fi
