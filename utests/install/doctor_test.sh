#!/usr/bin/env bash
# Shows `cruller doctor` made-up machines, healthy and not. The argument is the build folder.
set -euo pipefail
build=$1
# shellcheck source=utests/install/expect.sh
. "$(dirname "$0")/expect.sh"

# In a mount namespace, the machine's own hardware can be covered over.
if [[ $# == 1 ]]; then
  unshare --map-root-user --mount true || { echo "skipped: this user cannot make a mount namespace"; exit 77; }
  exec unshare --map-root-user --mount "$0" "$build" inside
fi
scratch=$(mktemp -d)
mount -t tmpfs none "$scratch"
trap 'umount --lazy "$scratch" && rmdir "$scratch"' EXIT
mkdir "$scratch"/{vendors,empty,no_cuda,bus,dev}
touch "$scratch/dev/null"
mount --bind /dev/null "$scratch/dev/null"
mount --rbind "$scratch/dev" /dev
mount --bind "$scratch/bus" /sys/bus
cp "$build/vendors/cruller.icd" "$scratch/vendors"
# Not a library, so it hides any real one.
touch "$scratch/no_cuda/libcuda.so.1"
unset "${!CRULLER_@}" OCL_ICD_FILENAMES OPENCL_VENDOR_PATH CUDA_VISIBLE_DEVICES
export OCL_ICD_VENDORS=$scratch/vendors/ CRULLER_CACHE_DIR=$scratch/cache LD_LIBRARY_PATH=$scratch/no_cuda

# doctor STATUS [VARIABLE=VALUE]...
doctor() { run "$1" env "${@:2}" "$build/cruller" doctor; }

# plug ADDRESS CLASS VENDOR DEVICE [DRIVER]
plug() {
  local device=$scratch/bus/pci/devices/$1
  mkdir -p "$device"
  echo "$2" >"$device/class"
  echo "$3" >"$device/vendor"
  echo "$4" >"$device/device"
  rm -f "$device/driver"
  [[ $# == 4 ]] || ln -s "../../drivers/$5" "$device/driver"
}

# A container with only a CPU.
doctor 0
says 'ok .*libOpenCL' 'ok .*cruller.icd names .*libcruller.so \(Cruller\)' 'note +libdrm finds none' \
  'ok +Cruller: .* ran a kernel correctly' "ok +$scratch/cache holds [1-9]" '^No problems found'

# The loader and its files.
doctor 1 OCL_ICD_VENDORS="$scratch/empty/"
says 'PROBLEM .*no working Cruller' "remedy +export OCL_ICD_VENDORS=$(realpath "$build")/vendors/$"
echo /gone/libother.so >"$scratch/vendors/other.icd"
: >"$scratch/vendors/blank.icd"
doctor 0
says 'note .*other.icd does not load: /gone/libother.so' 'note .*blank.icd does not load: .*empty'
echo "$build/utests/install/libcrashing_driver.so" >"$scratch/vendors/other.icd"
doctor 1
says 'PROBLEM .*cannot list the devices: it crashed' 'other.icd does not load: it crashed' 'ok .*cruller.icd'
rm "$scratch"/vendors/{other,blank}.icd
echo /gone/libcruller.so >"$scratch/empty/cruller.icd"
doctor 1 OCL_ICD_VENDORS="$scratch/empty/"
says 'PROBLEM .*cruller.icd does not load: /gone/libcruller.so'
rm "$scratch/empty/cruller.icd"

# Settings and the cache.
doctor 1 CRULLER_DEVICES=gpu,cup
says "PROBLEM +CRULLER_DEVICES names 'cup'" 'PROBLEM +Cruller has no device'
doctor 1 CRULLER_CPU_TARGET=neon
says 'PROBLEM +CRULLER_CPU_TARGET'
doctor 1 CRULLER_CACHE_DIR="$scratch/vendors/cruller.icd/cache"
says 'PROBLEM .*cannot be written' 'cruller.icd is not a folder' 'remedy +set CRULLER_CACHE_DIR'
doctor 0 CRULLER_CACHE_MIB=0
says 'note +it is turned off'

# Other makers' GPUs are no problem, and a network card is not listed.
plug 0000:00:02.0 0x030000 0x8086 0x46a6 i915
plug 0000:00:03.0 0x020000 0x8086 0x15fc e1000e
doctor 0
says 'note +0000:00:02.0 \[8086:46a6\] Intel, kernel driver i915, no render node' 'does not drive Intel GPUs'
omits e1000e

# A sandbox that shows a GPU's device files and not its bus.
touch "$scratch/dev/nvidiactl"
doctor 1
says 'PROBLEM .*libcuda.so.1'
rm "$scratch/dev/nvidiactl"

# An NVIDIA GPU, with each thing that can be missing.
plug 0000:1b:00.0 0x030200 0x10de 0x2330 nouveau
doctor 1
says 'PROBLEM .*libcuda.so.1' 'remedy +install NVIDIA.s driver' 'PROBLEM +0000:1b:00.0 \[10de:2330\] NVIDIA, .* nouveau'
plug 0000:1b:00.0 0x030200 0x10de 0x2330 nvidia
LD_LIBRARY_PATH=$build/utests/install/fake_cuda
doctor 1 FAKE_CUDA_INIT=34
says 'PROBLEM .*CUDA error 34' 'remedy .*stub'
doctor 1 FAKE_CUDA_INIT=803
says 'remedy .*different versions'
doctor 1 FAKE_CUDA_INIT=100 CUDA_VISIBLE_DEVICES=
says 'remedy +unset CUDA_VISIBLE_DEVICES'
doctor 1 FAKE_CUDA_INIT=999
says 'remedy +/dev/nvidiactl is missing'
doctor 1 FAKE_CUDA_VERSION=11020
says 'is for CUDA 11.2' 'PROBLEM .*driver is older than' 'Cruller does not drive it'
doctor 1 FAKE_CUDA_MAJOR=5
says 'PROBLEM .*Fake H100 is older than'
doctor 1 CRULLER_DEVICES=cpu
says 'PROBLEM +CRULLER_DEVICES=cpu hides the GPUs'

# It is driven, though it fails to run anything, and a second one was not given to the container.
plug 0000:2c:00.0 0x030200 0x10de 0x2330 nvidia
doctor 1
says 'ok +0000:1b:00.0 ' 'Cruller drives it, as Fake H100' 'note +0000:2c:00.0 ' 'CUDA does not offer it' \
  'PROBLEM +Cruller: GPU Fake H100 cannot run a kernel' 'CUDA error 46' 'ran a kernel correctly' '^1 problem found'
