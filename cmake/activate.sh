# shellcheck shell=bash
# Source this in bash or zsh, and programs started from that shell find the Cruller in this folder. They also find any
# driver whose .icd file you copy into its etc/OpenCL/vendors.
cruller_root=$(dirname -- "$(realpath -- "${BASH_SOURCE[0]:-$0}")")
export PATH=$cruller_root/@CMAKE_INSTALL_BINDIR@:$PATH
export LD_LIBRARY_PATH=$cruller_root/@CMAKE_INSTALL_LIBDIR@${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
# The CUDA toolkit's loader needs the final slash.
export OCL_ICD_VENDORS=$cruller_root/etc/OpenCL/vendors/
unset cruller_root
