#!/bin/busybox sh
# shellcheck shell=dash
# The first and only process of the machine that scripts/qemu-test boots.
set -eu
trap 'poweroff -f' EXIT
/bin/busybox --install -s /bin
mount -t devtmpfs none /dev
mount -t proc none /proc
mount -t sysfs none /sys
while read -r module; do insmod "/modules/$module"; done </modules/order
uname -sr
export OCL_ICD_VENDORS=/cruller/vendors/

# run COMMAND...: shows its output, and keeps that for `expect`.
run() {
  "$@" >/tmp/output 2>&1 || { cat /tmp/output; echo "guest: failed: $*"; exit 1; }
  cat /tmp/output
}
expect() { grep -qE "$1" /tmp/output || { echo "guest: no line matches: $1"; exit 1; }; }

run /cruller/driver_tests --gtest_color=no --gtest_filter='*DmaBuf.*:WrongHandle.*'
expect 'OK .*DmaBuf.*/vgem'
expect 'OK .*DmaBuf.*/virtio_gpu'
if grep -q SKIPPED /tmp/output; then exit 1; fi

echo "guest: passed"
