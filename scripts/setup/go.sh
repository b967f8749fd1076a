# shellcheck shell=bash
# Provides a Go that is new enough for go.mod. The Makefile puts .tools/go/bin first on PATH too.

readonly fetched_go_version=1.27.3

PATH=${root:?}/.tools/go/bin:$PATH
unset GOROOT

wanted_go_version() { awk '$1 == "go" { print $2 }' "$root/go.mod"; }

# Asked outside the module, where go.mod cannot make Go switch toolchains or refuse to run.
installed_go_version() { (cd / && go version) | sed -E 's/^[^0-9]*([0-9.]+).*/\1/'; }

go_is_new_enough() {
	printf '%s\n' "$(wanted_go_version)" "$(installed_go_version)" | sort -c -t . -k 1,1n -k 2,2n -k 3,3n 2>/dev/null
}

need_go() {
	have go || need "Go $(wanted_go_version) or newer (on macOS: brew install go)" golang-go ca-certificates
}

# Go publishes its releases as a module, so even a Go that cannot switch toolchains can fetch one,
# through the user's own proxy and checked against the checksum database.
fetch_go() {
	local module scratch=$root/.tools/go-download unpacked
	module=golang.org/toolchain@v0.0.1-go$fetched_go_version.$(cd / && go env GOHOSTOS)-$(cd / && go env GOHOSTARCH)
	unpacked=$scratch/$module
	say "go.mod needs Go $(wanted_go_version) and this is $(installed_go_version): fetching $fetched_go_version into .tools/go"
	rm -rf "$scratch"
	(cd / && GO111MODULE=on GOMODCACHE=$scratch GOFLAGS=-modcacherw go mod download "$module") ||
		die "fetch $module: check \`go env GOPROXY\`, or install Go $(wanted_go_version) or newer yourself"

	# A module can hold neither execute bits nor nested go.mod files.
	chmod -R u+w "$unpacked"
	chmod -R +x "$unpacked/bin" "$unpacked/pkg/tool"
	find "$unpacked" -name _go.mod -exec sh -c 'cp "$1" "${1%_go.mod}go.mod"' sh {} \;
	rm -rf "$root/.tools/go"
	mv "$unpacked" "$root/.tools/go"
	rm -rf "$scratch"
	hash -r
}

ensure_go() {
	go_is_new_enough && return
	fetch_go
	go_is_new_enough || die "go.mod needs Go $(wanted_go_version): raise fetched_go_version in scripts/setup/go.sh"
}
