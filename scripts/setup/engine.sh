# shellcheck shell=bash
# Finds the Docker engine that rundata will talk to, and starts the local one if that is it.
# The docker client is never used: it may be absent, or refuse the engine's API version.

readonly local_socket=/var/run/docker.sock

# json_string KEY FILE prints a string from one of Docker's small JSON files.
json_string() {
	[[ -r $2 ]] || return 0
	sed -n 's/.*"'"$1"'"[[:space:]]*:[[:space:]]*"\([^"]*\)".*/\1/p' "$2"
}

# engine_address prints DOCKER_HOST, else the current context's address, else the local socket.
engine_address() {
	local config=${DOCKER_CONFIG:-${HOME:-}/.docker} context meta
	if [[ -n ${DOCKER_HOST:-} ]]; then
		echo "$DOCKER_HOST"
		return
	fi
	context=${DOCKER_CONTEXT:-$(json_string currentContext "$config/config.json")}
	if [[ ${context:-default} == default ]]; then
		echo "unix://$local_socket"
		return
	fi
	for meta in "$config"/contexts/meta/*/meta.json; do
		if [[ $(json_string Name "$meta") == "$context" ]]; then
			json_string Host "$meta"
			return
		fi
	done
	die "Docker context \"$context\" is not defined in $config"
}

is_local_engine() { [[ $1 == "unix://$local_socket" || $1 == unix:///run/docker.sock ]]; }

engine_answers() {
	curl --silent --fail --max-time 10 --noproxy '*' --output /dev/null --unix-socket "$1" http://docker/_ping
}

has_docker_snap() { [[ -d /snap/docker/current ]]; }

need_engine() {
	local address
	address=$(engine_address)
	[[ $address == unix://* ]] || return 0
	have curl || need curl curl
	is_local_engine "$address" || return 0
	if [[ -S $local_socket ]] && { [[ ! -w $local_socket ]] || ! have curl || engine_answers "$local_socket"; }; then
		return 0
	fi
	if ! is_linux; then
		need "Colima or Docker Desktop, running (brew install colima docker && colima start --cpu 2 --memory 8)"
	elif has_docker_snap; then
		return 0
	elif ! PATH=$PATH:/usr/sbin:/sbin have dockerd; then
		need "Docker Engine 20.10 or newer, running" docker.io iproute2
		# Where the kernel has AppArmor on, no container starts without its tools.
		if grep -qs Y /sys/module/apparmor/parameters/enabled; then need AppArmor apparmor; fi
	elif [[ ! -d /run/systemd/system ]]; then
		PATH=$PATH:/usr/sbin:/sbin have ip || need iproute2 iproute2
	fi
}

ensure_engine() {
	local address
	address=$(engine_address)
	# Reaching a remote engine takes TLS or SSH settings, so that is left to rundata.
	[[ $address == unix://* ]] || return 0
	engine_answers "${address#unix://}" && return 0
	is_local_engine "$address" ||
		die "no Docker engine answers at $address: start it, or leave DOCKER_HOST and the Docker context at their defaults"
	is_debian || die "no Docker engine answers at $address: start it, and make sure that $(id -un) may write to that socket"

	if ((EUID == 0)); then
		as_root "start the Docker engine" "${root:?}/scripts/setup/start-engine.sh"
	else
		as_root "start the Docker engine if it is down, and let $(id -un) use it (which amounts to root access)" \
			"$root/scripts/setup/start-engine.sh" "$(id -un)"
	fi
	engine_answers "$local_socket" || die "the Docker engine is up, but $(id -un) cannot reach $local_socket"
}
