# shellcheck shell=bash
# Messages, consent and system packages: what every set-up step shares.

needed_packages=()
needed_by_hand=()

say() { printf 'setup: %s\n' "$*" >&2; }

die() {
	say "$@"
	exit 1
}

have() { command -v "$1" >/dev/null; }

is_linux() { [[ $OSTYPE == linux* ]]; }

is_debian() { is_linux && [[ -e /etc/debian_version ]] && have apt-get; }

# as_root PURPOSE COMMAND... runs the command at once for root, and after a yes for anyone else.
as_root() {
	local purpose=$1 typed answer
	shift
	typed=$(printf ' %q' "$@")
	if ((EUID == 0)); then
		say "to $purpose, running:$typed"
		"$@" >&2
		return
	fi
	have sudo || die "to $purpose, run this as root, then try again:"$'\n'"   $typed"
	if [[ -t 0 ]]; then
		say "to $purpose, this must run:"$'\n'"    sudo$typed"
		read -r -p 'Run it now? [y/N] ' answer || answer=no
		case $answer in
		[yY] | [yY][eE][sS])
			sudo "$@" >&2
			return
			;;
		esac
	fi
	die "to $purpose, run this, then try again:"$'\n'"    sudo$typed"
}

# need ADVICE PACKAGE... notes something missing: its Debian packages, and what to say on other systems.
need() {
	needed_by_hand+=("$1")
	shift
	needed_packages+=("$@")
}

# install_needed installs all that `need` noted, with one question.
install_needed() {
	((${#needed_by_hand[@]} > 0)) || return 0
	is_debian || die "install the following, then try again:$(printf '\n  - %s' "${needed_by_hand[@]}")"
	as_root "install the missing packages" "${root:?}/scripts/setup/install-packages.sh" "${needed_packages[@]}"
}
