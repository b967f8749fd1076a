#!/usr/bin/env bash
# Packs Spark's jars into ./rootfs.tar, with the libraries that its native codecs load.
set -euo pipefail
cd "$(dirname "$0")"
root=$PWD/rootfs

mvn --batch-mode --quiet dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory="$root/opt/spark/jars"

libraries=$(dirname "$(ldd "$(command -v bash)" | awk '$1 ~ /^libc\.so/ { print $3 }')")
cp --dereference --parents --target-directory "$root" "$libraries"/lib{pthread.so.0,dl.so.2,rt.so.1}

tar --create --file rootfs.tar --owner 0 --group 0 --numeric-owner --directory "$root" .
