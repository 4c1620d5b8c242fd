#!/usr/bin/env bash
# Installs the host library, moves it, and builds and runs the example against it with g++, as a user would.
# The argument is the build folder.
set -euo pipefail
command -v g++ >/dev/null || { echo "skipped: there is no g++"; exit 77; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "failed at line $LINENO" >&2' ERR
prefix="$scratch/moved prefix"
warnings=(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror)

cmake --install "$1" --component host --prefix "$scratch/prefix" >/dev/null
mv "$scratch/prefix" "$prefix"
cp -r "$(dirname "$0")/../../examples" "$scratch/consumer"
cmake -S "$scratch/consumer" -B "$scratch/build" -G Ninja -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_CXX_COMPILER=g++ \
  -DCMAKE_CXX_FLAGS="${warnings[*]}" -DCMAKE_NO_SYSTEM_FROM_IMPORTED=ON >/dev/null
grep -qF "Cruller_DIR:PATH=$prefix/" "$scratch/build/CMakeCache.txt"
cmake --build "$scratch/build"
"$scratch/build/volume_pipeline"

# The application's own settings for opencl.hpp either work, or are refused in so many words.
compile() { g++ -std=c++20 "${warnings[@]}" -I"$prefix/include" "$@" "$scratch/consumer/volume_pipeline.cpp" 2>&1; }
compile -fsyntax-only -DCL_TARGET_OPENCL_VERSION=120 -DCL_HPP_ENABLE_EXCEPTIONS -DCL_HPP_ENABLE_SIZE_T_COMPATIBILITY
compile -fsyntax-only -DCL_HPP_TARGET_OPENCL_VERSION=200 -DCL_HPP_MINIMUM_OPENCL_VERSION=200 -include CL/opencl.hpp
refusal() { ! compile -E -o /dev/null "$@"; }
[[ $(refusal -DCL_HPP_TARGET_OPENCL_VERSION=110) == *"needs CL_HPP_TARGET_OPENCL_VERSION 120"* ]]
[[ $(refusal -std=c++17) == *"needs C++20"* ]]
