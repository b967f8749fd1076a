#!/usr/bin/env bash
# Usage: test-install.sh [install] [dist]
# Checks that each way of installing runs `smoke` with no checkout, no image and no root. Runs as root on Linux.
# Each gets an empty Docker engine of its own, and the machine's engine is not touched.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=scripts/lab/engine.sh
. scripts/lab/engine.sh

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
	start_engine '{}'
	expect_none 'an image' 'images/json?all=1'
	as_user "$@" --version
	as_user "$@" run smoke --json >"$lab/summary.json"
	check_smoke "$lab/summary.json"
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
