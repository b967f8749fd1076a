#!/bin/bash
# Runs once in the image, on what python.sh packed.
set -eu
cd /opt/python

# Java and bash go on with the libraries that they came with.
system=$(dirname "$(awk '$6 ~ /\/libc[.-]/ { print $6; exit }' /proc/$$/maps)")
for path in libraries/*; do
  name=${path##*/}
  if [ -e "lib/$name" ]; then
    ln -s "$PWD/lib/$name" "$system"
  elif [ -e "$path" ] && [ -z "$(find /lib* /usr/lib* -name "$name" 2>/dev/null)" ]; then
    mv "$path" "$system"
  fi
done
rm -r libraries install.sh

if ! python3 -c 'import ctypes, json, zlib'; then
  echo "this Python does not work on the image's C library; remove the images that" \
    "'docker image ls rundata' lists, so that all are made again from one system" >&2
  exit 1
fi
python3 -m compileall -q -j 0 /opt/python
