#!/usr/bin/env bash
# Packs the Python files of PySpark and py4j into ./rootfs.tar. ./version names the release.
set -euo pipefail
cd "$(dirname "$0")"
root=$PWD/rootfs
version=$(cat version)

pip=(python3 -m pip)
if ! "${pip[@]}" --version >/dev/null 2>&1; then
  python3 -m venv venv >/dev/null || {
    echo "fetching PySpark needs pip or venv for python3; on Debian and Ubuntu, install python3-venv" >&2
    exit 1
  }
  pip=(venv/bin/python -m pip)
fi
# The one archive has the jars before the Python files, so no part of it will do.
"${pip[@]}" download --quiet --no-input --no-deps --no-binary pyspark --dest download "pyspark==$version"

mkdir -p source "$root"/opt/{spark/python,python/packages}
tar --extract --gzip --file download/pyspark-*.tar.gz --directory source --strip-components 1 --no-same-owner \
  --exclude '*.jar' --wildcards --no-wildcards-match-slash '*/pyspark' '*/lib/py4j-*.zip'
mv source/pyspark "$root/opt/spark/python"
python3 -m zipfile --extract source/lib/py4j-*.zip "$root/opt/spark/python"
echo /opt/spark/python >"$root/opt/python/packages/spark.pth"

tar --create --file rootfs.tar --owner 0 --group 0 --numeric-owner --directory "$root" .
