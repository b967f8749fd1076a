# shellcheck shell=bash
# What the image build, the tests and the linters need, apart from Go and Docker.

readonly golangci_lint_version=2.15.0
readonly oldest_java=17

is_usable_jdk() {
	local major
	[[ -x $1/bin/jlink && -d $1/jmods && -r $1/release ]] || return 1
	major=$(sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$1/release")
	((${major:-0} >= oldest_java))
}

has_jdk() {
	local jlink home
	jlink=$(readlink -f "$(command -v jlink)") || true
	for home in "${JAVA_HOME:-}" "${jlink%/bin/jlink}" /usr/lib/jvm/*; do
		is_usable_jdk "$home" && return
	done
	return 1
}

# The plain busybox package has the same command, linked dynamically.
has_static_busybox() { have busybox && ! ldd "$(command -v busybox)" &>/dev/null; }

# Other systems build the image from public Java and Maven images, and need none of these.
need_image_tools() {
	is_debian || return 0
	has_jdk || need JDK 'openjdk-17-jdk-headless | openjdk-21-jdk-headless | default-jdk-headless'
	have objcopy || need binutils binutils
	have mvn || need Maven maven
	has_static_busybox || need BusyBox busybox-static
}

# Debian ships venv with Python, but not the ensurepip that venv runs.
need_python() {
	python3 -c 'import ensurepip' 2>/dev/null || need 'Python 3 with venv' python3-venv
}

ensure_linters() {
	local tools=${root:?}/.tools pins=$root/scripts/lint-requirements.txt go_version
	go_version=$(installed_go_version)
	# golangci-lint cannot read the standard library of a Go that is newer than its own.
	if [[ $("$tools/golangci-lint" version 2>/dev/null) != *" $golangci_lint_version built with go$go_version"* ]]; then
		say "building golangci-lint $golangci_lint_version into .tools"
		GOBIN=$tools go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$golangci_lint_version"
	fi
	if ! cmp -s "$pins" "$tools/venv/installed.txt"; then
		say "installing the Python linters into .tools/venv"
		python3 -m venv --clear "$tools/venv"
		"$tools/venv/bin/python" -m pip install --quiet --requirement "$pins"
		cp "$pins" "$tools/venv/installed.txt"
	fi
}
