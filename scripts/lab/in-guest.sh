#!/usr/bin/env bash
# Usage: in-guest.sh docker|podman|rootless-podman ARCHIVE COMMAND...
# Starts an engine in a guest of guest.sh, loads the images of an archive unless that is "", and runs the command.
set -euo pipefail
readonly socket=/run/engine/socket log=/run/engine.log
export DOCKER_HOST=unix://$socket

# Podman's defaults need systemd, which the guest does not run.
podman_service=(podman --cgroup-manager cgroupfs --events-backend file --storage-driver overlay system service --time 0 "$DOCKER_HOST")

install -d -o nobody "${socket%/*}" /var/lib/nobody
case $1 in
docker) dockerd --host "$DOCKER_HOST" --iptables=false --bridge none &>$log & ;;
podman) "${podman_service[@]}" &>$log & ;;
rootless-podman)
	echo nobody:100000:65536 | tee /etc/subuid >/etc/subgid
	env --chdir / HOME=/var/lib/nobody XDG_RUNTIME_DIR="${socket%/*}" \
		setpriv --reuid nobody --regid nogroup --clear-groups "${podman_service[@]}" &>$log &
	;;
esac
until curl --silent --fail --noproxy '*' --output /dev/null --unix-socket $socket http://docker/_ping; do
	if ! kill -0 $!; then
		tail $log
		exit 1
	fi
	sleep 2
done
if [[ -n $2 ]]; then
	curl --silent --show-error --fail --noproxy '*' --unix-socket $socket --request POST --upload-file "$2" \
		--header 'Content-Type: application/x-tar' 'http://docker/images/load?quiet=1'
fi
echo "in-guest: $1 is ready after $SECONDS s"
"${@:3}"
