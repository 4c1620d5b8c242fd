#!/usr/bin/env bash
# Tries the cruller command and the installed files as a user would. The argument is the build folder.
set -euo pipefail
build=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "failed at line $LINENO" >&2' ERR
unset OCL_ICD_FILENAMES
export CRULLER_CACHE_DIR=$scratch/cache CRULLER_DEVICES=cpu

status_of() { "$@" >/dev/null 2>&1 && echo 0 || echo $?; }

DESTDIR=$scratch/root cmake --install "$build" --prefix /opt/cruller >/dev/null
library=$scratch/root$(<"$scratch/root/etc/OpenCL/vendors/cruller.icd")
cruller=$scratch/root/opt/cruller/bin/cruller
mkdir "$scratch/vendors"
export OCL_ICD_VENDORS=$scratch/vendors/

[[ $(status_of "$cruller" devices) == 1 ]]
echo "$library" >"$scratch/vendors/cruller.icd"
[[ $("$cruller" devices) == "Cruller: CPU "* ]]
[[ $("$cruller" env) == *CRULLER_DEVICES=cpu* ]]
[[ $("$cruller" --version) == "cruller "* ]]
[[ $(status_of "$cruller" bench nonsense) == 2 ]]
[[ $(status_of "$cruller" bench copy --only '(') == 2 ]]
[[ $("$cruller" bench copy calls kernels build --json --only '4 KiB|finish|^saxpy|small.*cached' 2>/dev/null) == *'"name": "copy 4 KiB"'* ]]

# Whatever C++ library the host process has, however old, the driver takes nothing from it.
needed=$(readelf -d "$library")
[[ $needed != *libstdc++* ]]
if [[ $needed == *lib[at]san* ]]; then
  echo "skipped the check of imports: a sanitizer's runtime supplies operator new"
else
  [[ $(nm -D --undefined-only "$library") != *" _Z"* ]]
fi
# Nothing of LLVM may be visible to the host process.
[[ $(nm -D --defined-only "$library" | awk '$2 == "T" { print $3 }' | grep -v '^__\|san_' | sort | xargs) == \
  "clGetExtensionFunctionAddress clGetPlatformInfo clIcdGetPlatformIDsKHR" ]]
