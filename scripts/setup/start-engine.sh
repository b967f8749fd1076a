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

# A killed engine leaves these behind, and the next one would believe them.
remove_stale_files() {
	rm -f "$engine_pid_file" "$local_socket"
	is_running "$containerd_pid_file" containerd || rm -f "$containerd_pid_file"
	pidof containerd >/dev/null || rm -f /run/containerd/containerd.sock
}

# launch_engine prints the id of a new engine. Its network namespace keeps it away from the host's
# routes and firewall, and has no name, so it ends with the engine and cannot go stale.
launch_engine() (
	cd /
	close_inherited_descriptors
	# shellcheck disable=SC2016 # The inner shell expands these.
	setsid --fork sh -c 'echo $$; exec >"$0" 2>&1 unshare --net sh -c "ip link set lo up && exec dockerd"' "$log" </dev/null
)

start_without_init() {
	local pid deadline=$((SECONDS + patience_seconds))
	if is_running "$engine_pid_file" dockerd; then
		pid=$(<"$engine_pid_file")
	else
		remove_stale_files
		pid=$(launch_engine)
	fi
	until engine_answers "$local_socket"; do
		if ((SECONDS >= deadline)) || [[ ! -e /proc/$pid/exe ]]; then
			tail -n 20 "$log" >&2 || true
			die "the Docker engine (process $pid) stopped, or gave no answer in $patience_seconds s; its log is $log"
		fi
		sleep 0.2
	done
}

# Two set-ups at once must not start two engines.
exec 9<"${BASH_SOURCE[0]}"
flock 9

if ! engine_answers "$local_socket"; then
	if has_docker_snap; then
		snap start docker
	elif [[ -d /run/systemd/system ]]; then
		systemctl start docker
	else
		start_without_init
	fi
fi

if (($# > 0)); then
	# A new group counts only from the next login. Owning the socket covers the time until then.
	# Docker's snap makes no group, and gives its socket to one that is there when it starts.
	groupadd --force --system docker
	usermod --append --groups docker "$1"
	chown "$1" "$local_socket"
fi
