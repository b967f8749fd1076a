#!/usr/bin/env bash
# Usage: swarm-lab.sh COMMAND...
# Runs a command beside three Docker engines that form a Swarm, each in a network namespace of its
# own. Runs as root, after `make build`. The machine's own engine only supplies the image.
#
#   host    engine                     reached by
#   alpha   unix:///run/lab/alpha.sock the context alpha; it is the manager
#   beta    tcp://192.0.2.2:2376       TLS
#   gamma   ssh://root@192.0.2.3       SSH
#
# The command finds them in RUNDATA_LAB_HOSTS. Each host is cabled to a bridge by a device of its name.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
readonly hosts=(alpha beta gamma) lab=/run/lab

# The lab has its own processes, mounts and network, so all of it ends with the command.
enter_lab() {
	local tool
	for tool in dockerd sshd ssh openssl tc; do
		command -v "$tool" >/dev/null || {
			echo "swarm-lab: $tool is missing; on Debian, install docker.io openssh-server openssl iproute2" >&2
			exit 1
		}
	done
	LAB_DISK=$(mktemp -d /var/tmp/rundata-lab.XXXXXX)
	export LAB_DISK
	trap 'rm -rf "$LAB_DISK"; find /sys/fs/cgroup -depth -type d -path "*/${LAB_DISK##*/}*" -delete' EXIT
	"$root/bin/rundata" doctor small --name "lab-$$" | tee "$LAB_DISK/doctor"
	docker save --output "$LAB_DISK/image.tar" "$(grep -o 'rundata:[0-9a-f]*' "$LAB_DISK/doctor")"
	unshare --pid --kill-child --mount-proc --net "${BASH_SOURCE[0]}" "$@"
}

make_credentials() {
	local key=(-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2)
	openssl req -x509 "${key[@]}" -subj /CN=lab -addext subjectAltName=IP:192.0.2.2 -keyout $lab/key.pem -out $lab/cert.pem 2>/dev/null
	cp $lab/cert.pem $lab/ca.pem
	ssh-keygen -q -t ed25519 -N '' -f $lab/ssh-key
	echo "192.0.2.3 $(<$lab/ssh-key.pub)" >$lab/known-hosts
	printf '#!/bin/sh\nexec %s -F none -i %s -o UserKnownHostsFile=%s "$@"\n' "$(command -v ssh)" $lab/ssh-key $lab/known-hosts >$lab/bin/ssh
	chmod +x $lab/bin/ssh
}

# start_host NAME NUMBER [FLAG...]
start_host() {
	ip netns add "$1"
	ip link add "$1" master switch up type veth peer name eth0 netns "$1"
	ip -n "$1" address add "192.0.2.$2/24" dev eth0
	ip -n "$1" link set eth0 up
	ip -n "$1" link set lo up
	# `ip netns exec` would hide the cgroups.
	# shellcheck disable=SC2016 # The inner shell expands these.
	nsenter --net="/run/netns/$1" unshare --uts sh -c 'hostname "$0" && exec dockerd "$@"' "$1" \
		--config-file $lab/daemon.json --host "unix://$lab/$1.sock" --pidfile "$lab/$1.pid" --exec-root "$lab/$1" \
		--data-root "$LAB_DISK/$1" --cgroup-parent "/${LAB_DISK##*/}" --exec-opt native.cgroupdriver=cgroupfs "${@:3}" &>"$lab/$1.log" &
}

on() { docker --host "unix://$lab/$1.sock" "${@:2}"; }

await_host() {
	until on "$1" info &>/dev/null; do
		if ((SECONDS > 120)); then
			tail -n 20 "$lab/$1.log" >&2
			exit 1
		fi
		sleep 0.5
	done
}

if (($$ != 1)); then
	enter_lab "$@"
	exit
fi

mount -t tmpfs lab /run
mkdir -p $lab/bin /run/sshd
echo '{}' >$lab/daemon.json
unset DOCKER_HOST DOCKER_CONTEXT DOCKER_TLS_VERIFY DOCKER_CERT_PATH
export DOCKER_CONFIG=$lab/client XDG_CONFIG_HOME=$lab/config
ip link set lo up
ip link add switch up type bridge
ip address add 192.0.2.254/24 dev switch

make_credentials
start_host alpha 1
start_host beta 2 --host tcp://192.0.2.2:2376 --tlsverify --tlscacert $lab/ca.pem --tlscert $lab/cert.pem --tlskey $lab/key.pem
start_host gamma 3
nsenter --net=/run/netns/gamma "$(command -v sshd)" -f /dev/null -h $lab/ssh-key -E $lab/sshd.log -o PidFile=none -o StrictModes=no -o UsePAM=yes \
	-o KbdInteractiveAuthentication=no -o PasswordAuthentication=no -o AuthorizedKeysFile=$lab/ssh-key.pub -o "SetEnv=DOCKER_HOST=unix://$lab/gamma.sock"
for host in "${hosts[@]}"; do
	await_host "$host"
done

on alpha swarm init --advertise-addr 192.0.2.1 >/dev/null
for host in "${hosts[@]:1}"; do
	on "$host" swarm join --token "$(on alpha swarm join-token --quiet worker)" 192.0.2.1:2377 >/dev/null
done
on alpha load --quiet --input "$LAB_DISK/image.tar" >/dev/null
docker context create alpha --docker "host=unix://$lab/alpha.sock" &>/dev/null

PATH=$lab/bin:$PATH DOCKER_CERT_PATH=$lab DOCKER_TLS_VERIFY=1 RUNDATA_LAB=$lab \
	RUNDATA_LAB_HOSTS=alpha,beta=tcp://192.0.2.2:2376,gamma=ssh://root@192.0.2.3 "$@"
