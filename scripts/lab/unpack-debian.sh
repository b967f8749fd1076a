#!/usr/bin/env bash
# Usage: unpack-debian.sh SUITE FOLDER PACKAGE...
# Unpacks packages of any Debian suite into a folder, and installs nothing. They come from this
# machine's own mirror, and apt checks their signatures. A package may be an apt pattern.
set -euo pipefail
readonly suite=$1 folder=$2
shift 2

# shellcheck disable=SC2016 # apt expands this.
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
if [[ -z $mirror ]]; then
	echo "unpack-debian: apt knows no Debian mirror; this takes a Debian machine, after apt-get update" >&2
	exit 1
fi

state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
chmod 755 "$state"
install -d -o _apt "$state"/{lists,packages}
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$state/sources.list"
private_apt=(apt-get -qq -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null
	-o "Dir::State::Lists=$state/lists" -o Dir::State::Status=/dev/null -o "Dir::Cache=$state"
	-o Acquire::Languages=none -o Acquire::IndexTargets::deb::DEP-11::DefaultEnabled=false)

"${private_apt[@]}" update --error-on=any
(cd "$state/packages" && "${private_apt[@]}" download "$@")
mkdir -p "$folder"
for package in "$state"/packages/*.deb; do
	dpkg-deb --extract "$package" "$folder"
done
