#!/usr/bin/env bash
# Prints what `rundata --version` will say: the checkout's tag or commit, or dev for a copy that has no history.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
git --git-dir .git describe --tags --always --dirty 2>/dev/null || echo dev
