#!/usr/bin/env bash
# Installs, uses and removes the .deb named by the argument. It changes the system: scripts/clean-root runs it.
set -euo pipefail
# shellcheck source=utests/install/expect.sh
. "$(dirname "$0")/expect.sh"

install_packages() { run 0 apt-get install -qq -y --no-install-recommends "$@"; }
files() { find /etc /opt /usr -xdev | sort; }

# First alone, where nothing else can have brought what it needs.
install_packages "$1" clinfo
run 0 dpkg-query -W
for tool in llvm clang binutils cuda libdrm; do omits "$tool"; done
run 0 clinfo
says 'Platform Name +Cruller' 'Device Type +CPU' 'cl_khr_external_memory_dma_buf'
omits ': error '
run 0 cruller doctor
show
run 0 cruller bench copy --quick
show
apt-mark -qq manual ocl-icd-libopencl1
run 0 apt-get remove -y cruller

install_packages pocl-opencl-icd
before=$(files)
install_packages "$1"
run 0 dpkg --verify cruller
[[ -z $output ]] || fail "$output"
run 0 clinfo --list
show
says 'Platform .*: Cruller' 'Platform .*: Portable Computing Language'

run 0 apt-get remove -y cruller
omits warning
diff <(echo "$before") <(files) || fail "removing it did not leave the files as they were"
run 1 dpkg --status cruller
run 0 clinfo --list
says 'Platform .*: Portable Computing Language'
omits Cruller
