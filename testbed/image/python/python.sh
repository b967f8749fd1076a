#!/usr/bin/env bash
# Packs this machine's CPython into ./rootfs.tar, as /opt/python. install.sh finishes the job in the image.
set -euo pipefail
cd "$(dirname "$0")"
root=$PWD/rootfs
home=$root/opt/python

if ! python3 -I -c 'import sys; sys.exit(sys.version_info < (3, 10) or sys.implementation.name != "cpython")'; then
  echo "the image needs CPython 3.10 or later as python3 on PATH; on Debian and Ubuntu, install python3-venv" >&2
  exit 1
fi
# In a virtual environment too, these are the real installation's.
ask() { python3 -I -S -c "import os, sys; print($1)"; }
program=$(ask 'os.path.realpath(sys._base_executable)')
library=$(ask 'os.path.dirname(os.__file__)')
modules=$(ask 'next(path for path in sys.path if path.endswith("lib-dynload"))')
copy=$home/$(ask 'sys.platlibdir')/$(basename "$library")

mkdir -p "$home"/{bin,lib,libraries,packages} "$copy/lib-dynload" "$root/usr/bin"
cp install.sh "$home"
cp "$program" "$home/bin/python3"
ln -s /opt/python/bin/python3 "$root/usr/bin/python3"
ln -s /opt/python/bin/python3 "$root/usr/bin/python"
ln -s /bin/busybox "$root/usr/bin/env" # for #! lines

unwanted=(test tests __pycache__ '*-packages' 'config-*' lib-dynload sitecustomize.py EXTERNALLY-MANAGED
  ensurepip idlelib lib2to3 tkinter turtledemo)
tar --create --dereference --ignore-failed-read "${unwanted[@]/#/--exclude=}" --directory "$library" . |
  tar --extract --directory "$copy"
printf '%s\n' 'import site' 'site.addsitedir("/opt/python/packages")' >"$copy/sitecustomize.py"

# needs prints the libraries that a program loads.
needs() { ldd "$1" | awk '/^\t/ { for (i = 1; i <= NF; i++) if ($i ~ /^\//) print $i }'; }
needs "$program" >libraries || true
for module in "$modules"/*.so; do
  case ${module##*/} in '*.so' | _tkinter* | _test* | _ctypes_test* | xx* | _xxtest*) continue ;; esac
  cp "$module" "$copy/lib-dynload"
  needs "$module" >>libraries || true
done
# Wheels may count on these.
system=$(dirname "$(needs "$(command -v bash)" | grep '/libc\.so')")
for name in lib{pthread.so.0,dl.so.2,rt.so.1,util.so.1,m.so.6,z.so.1,gcc_s.so.1,stdc++.so.6}; do
  [ ! -e "$system/$name" ] || echo "$system/$name" >>libraries
done
sort -u libraries | while read -r path; do
  # Some builds look for libpython only beside themselves.
  [[ ${path##*/} != libpython* ]] || cp --dereference "$path" "$home/lib"
  cp --dereference --force "$path" "$home/libraries"
done

tar --create --file rootfs.tar --owner 0 --group 0 --numeric-owner --directory "$root" .
