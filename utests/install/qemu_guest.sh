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

# shellcheck source=utests/install/expect.sh
. /expect.sh

run 0 /cruller/driver_tests --gtest_color=no --gtest_filter='*DmaBuf.*:WrongHandle.*'
show
says 'OK .*DmaBuf.*/vgem' 'OK .*DmaBuf.*/virtio_gpu'
omits SKIPPED

# The groups and modes that udev would give.
printf 'root:x:0:0::/tmp:/bin/sh\nuser:x:1000:1000::/tmp/user:/bin/sh\n' >/etc/passwd
printf 'root:x:0:\nvideo:x:44:\nrender:x:105:\n' >/etc/group
chown :video /dev/dri/card*
chown :render /dev/dri/render*
chmod 660 /dev/dri/card* /dev/dri/render*
mkdir /tmp/user
chown user /tmp/user

run 0 env HOME=/tmp /cruller/cruller doctor
show
says '0000:00:04.0 \[1af4:1050\], kernel driver virtio_gpu$' \
  'render node /dev/dri/renderD128 \(0660 root:render, open to you\)' \
  '0000:00:05.0 \[1234:1111\], kernel driver bochs-drm, no render node' 'card node /dev/dri/card1 ' \
  '0000:00:06.0 \[1002:5046\] AMD, no kernel driver bound' 'Cruller does not drive AMD GPUs' \
  'platform, kernel driver vgem' 'Cruller: .* ran a kernel correctly'
[ "$(show | grep -c 0000:00:04.0)" = 1 ] || fail "libdrm's device is listed again from the PCI bus"

run 0 su user -c '/cruller/cruller doctor'
says 'renderD128 \(0660 root:render, closed to you\)' 'remedy +sudo usermod -aG render'

echo "guest: passed"
