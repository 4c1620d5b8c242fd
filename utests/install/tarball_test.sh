#!/usr/bin/env bash
# Makes the tarball, unpacks it somewhere awkward, and uses it there. The argument is the build folder.
set -euo pipefail
build=$1
# shellcheck source=utests/install/expect.sh
. "$(dirname "$0")/expect.sh"
command -v dpkg >/dev/null || { echo "skipped: the licence notices come from Debian's packages"; exit 77; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset "${!CRULLER_@}" OCL_ICD_FILENAMES
export CRULLER_CACHE_DIR=$scratch/cache

# The same files as in the .tar.xz, compressed in a fraction of the time.
run 0 cpack --config "$build/CPackConfig.cmake" -G TZST -B "$scratch"
run 0 env -C "$scratch" cmake -E tar xf "$scratch"/cruller-*.tar.zst
root="$(realpath "$scratch")/moved here"
mv "$scratch"/cruller-*/ "$root"

run 1 env OCL_ICD_VENDORS="$scratch/" "$root/bin/cruller" doctor
says "remedy +source '$root/activate'"
# shellcheck source=/dev/null
. "$root/activate"
run 0 cruller devices
says '^Cruller: CPU'
output=$(cruller doctor) || true # This machine may have problems of its own.
says "cruller.icd names $root/.*libcruller.so \(Cruller\)" 'Cruller: .* ran a kernel correctly'

run 0 ldd "$root/bin/cruller" "$root"/lib*/libcruller.so
for library in LLVM clang drm z.so zstd; do omits "lib$library"; done
if [[ $output == *lib[at]san* ]]; then
  echo "skipped the check for libstdc++: a sanitizer's runtime needs it"
else
  omits libstdc++
fi

run 0 ls "$root/include/cruller" "$root/share/doc/cruller/third-party"/{,common-licenses}
says '^cl_ext.h' '^LLVM.txt' '^libdrm.txt' '^libstdc..-and-libgcc.txt' '^Apache-2.0'

commands=$(cruller --help | sed -n '/^Subcommands:/,/^$/s/^  \([a-z]\+\).*/\1/p')
variables=$(cruller env | grep -o '^CRULLER_[A-Z_]*')
[[ $commands == *doctor* ]] || fail "no subcommands were found in the help"
run 0 zcat "$root/share/man/man1/cruller.1.gz"
for command in $commands; do says "^\.SS ..cruller $command\b"; done
for variable in $variables; do says "^.fB..$variable.fR"; done
says '^.fB...-.-quick'
