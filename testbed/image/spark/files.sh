#!/usr/bin/env bash
# Compiles rundata's Java, and packs it into ./rootfs.tar with Spark's launcher and settings.
set -euo pipefail
cd "$(dirname "$0")"
root=$PWD/rootfs

mkdir -p "$root/opt/spark/jars" classes
cp -r overlay/. "$root"
chmod +x "$root"/usr/bin/*

mvn --batch-mode --quiet dependency:build-classpath -Dmdep.outputFile=classpath
javac --release 17 -proc:none -encoding UTF-8 -classpath "$(cat classpath)" -d classes src/main/java/rundata/spark/*.java
cp -r src/main/resources/. classes
jar --create --file "$root/opt/spark/jars/rundata.jar" -C classes .

tar --create --file rootfs.tar --owner 0 --group 0 --numeric-owner --directory "$root" .
