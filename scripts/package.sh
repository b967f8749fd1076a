#!/usr/bin/env bash
# Usage: package.sh install|uninstall [--prefix DIR] [--destdir DIR]
#        package.sh dist [--platforms 'OS/ARCH...']
# An archive unpacks to the same tree that is installed. Keep to Bash 3.2, which is what macOS has.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

prefix=/usr/local destdir=
platforms='linux/amd64 linux/arm64 darwin/amd64 darwin/arm64'
readonly manual=share/doc/rundata
readonly completions=(bash:share/bash-completion/completions/rundata zsh:share/zsh/site-functions/_rundata fish:share/fish/vendor_completions.d/rundata.fish)

die() {
	echo "package: $*" >&2
	exit 1
}

# build OS ARCH PACKAGE OUTPUT [FLAG...]
build() { CGO_ENABLED=0 GOOS=$1 GOARCH=$2 go build -trimpath -buildvcs=false -o "$4" "${@:5}" "$3"; }

build_rundata() { build "$1" "$2" ./orchestrator/cmd/rundata "$3" -ldflags "-s -w -X main.version=$(scripts/version.sh)"; }

# The programs are static, so they carry their libraries' code and owe them these notices.
copy_licences() {
	local module folder file
	GOOS=linux go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./orchestrator/cmd/rundata ./edgeagent/cmd/rundata-agent |
		sort -u >"$scratch/libraries"
	printf '%s\n' "go $(go env GOROOT)" "echarts orchestrator/results/report/third_party/echarts" >>"$scratch/libraries"
	while read -r module folder; do
		for file in "$folder"/{LICEN[CS]E,COPYING,NOTICE}*; do
			if [[ -f $file ]]; then printf '==== %s: %s\n\n%s\n\n' "$module" "${file##*/}" "$(<"$file")"; fi
		done
	done <"$scratch/libraries" >"$1"
}

# stage fills $tree for this host. The engine's architecture need not be the host's, so both agents go in.
stage() {
	local arch completion folder
	scratch=$(mktemp -d)
	trap 'rm -rf "$scratch"' EXIT
	tree=$scratch/tree
	build_rundata "$(go env GOHOSTOS)" "$(go env GOHOSTARCH)" "$tree/bin/rundata"
	for arch in amd64 arm64; do
		build linux $arch ./edgeagent/cmd/rundata-agent "$tree/bin/rundata-agent-$arch" -ldflags '-s -w'
		chmod a-x "$tree/bin/rundata-agent-$arch" # It runs only in a container.
	done
	for completion in "${completions[@]}"; do
		mkdir -p "$(dirname "$tree/${completion#*:}")"
		"$tree/bin/rundata" completion "${completion%%:*}" >"$tree/${completion#*:}"
	done
	for folder in docs topologies/stock workloads/stock workloads/grid; do
		mkdir -p "$tree/$manual/$folder"
		cp -R $folder/. "$tree/$manual/$folder"
	done
	find "$tree/$manual" -name '*.go' -delete
	cp README.md "$tree/$manual"
	copy_licences "$tree/$manual/THIRD-PARTY.txt"
}

do_install() {
	local file
	{ mkdir -p "$target"/{bin,share} && [[ -w $target/bin && -w $target/share ]]; } 2>/dev/null ||
		die "$(id -un) cannot write to $target; choose another folder, as in: make install PREFIX=~/.local"
	stage
	do_uninstall # A program that is running cannot be written over.
	while IFS= read -r file; do
		mkdir -p "$(dirname "$target/$file")"
		cp "$tree/$file" "$target/$file"
	done < <(cd "$tree" && find . -type f)
	echo "Installed $target/bin/rundata. Next: rundata doctor"
	[[ -n $destdir || :$PATH: == *":$target/bin:"* ]] || echo "$target/bin is not on your PATH."
}

do_uninstall() {
	local completion
	rm -f "$target"/bin/rundata{,-agent-amd64,-agent-arm64}
	for completion in "${completions[@]}"; do rm -f "$target/${completion#*:}"; done
	rm -rf "${target:?}/$manual"
}

do_dist() {
	local platform name archives=() checksum=(sha256sum)
	for platform in $platforms; do
		[[ $platform =~ ^(linux|darwin)/(amd64|arm64)$ ]] || die "$platform is not a platform; write linux or darwin, a slash, and amd64 or arm64"
	done
	stage
	mkdir -p dist
	for platform in $platforms; do
		name=rundata-$(scripts/version.sh)-${platform/\//-}
		build_rundata "${platform%/*}" "${platform#*/}" "$tree/bin/rundata"
		mv "$tree" "$scratch/$name"
		COPYFILE_DISABLE=1 tar -czf "dist/$name.tar.gz" -C "$scratch" "$name"
		mv "$scratch/$name" "$tree"
		archives+=("$name.tar.gz")
		echo "dist/$name.tar.gz"
	done
	command -v sha256sum >/dev/null || checksum=(shasum -a 256)
	(cd dist && "${checksum[@]}" "${archives[@]}" >SHA256SUMS)
}

action=${1:?choose install, uninstall or dist}
shift
while (($# > 0)); do
	case $1 in
	--prefix) prefix=$2 ;;
	--destdir) destdir=$2 ;;
	--platforms) platforms=$2 ;;
	*) die "unknown option $1" ;;
	esac
	shift 2
done
# Most shells leave the tilde of PREFIX=~/x as it is.
if [[ $prefix == \~ || $prefix == \~/* ]]; then prefix=$HOME${prefix:1}; fi
target=$destdir${prefix%/}
umask 022
"do_$action"
