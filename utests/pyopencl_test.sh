#!/usr/bin/env bash
# Tries the tools on PyOpenCL programs with planted faults. The argument is the build folder. 77 means skipped.
set -euo pipefail
python=/usr/bin/python3
$python -c 'import pyopencl' 2>/dev/null || { echo "skipped: python3-pyopencl is not installed"; exit 77; }
cruller=$1/cruller
clients=$(cd "$(dirname "$0")/clients" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "failed at line $LINENO" >&2; cat log >&2' ERR
cd "$scratch"
unset OCL_ICD_FILENAMES CRULLER_CACHE_DIR PYOPENCL_NO_CACHE PYOPENCL_CTX
export OCL_ICD_VENDORS=$1/vendors CRULLER_DEVICES=cpu XDG_CACHE_HOME=$scratch/cache

status_of() { "$@" >log 2>&1 && echo 0 || echo $?; }

# PyOpenCL caches binaries. The tools need the source after a plain run has filled that cache, and again from it.
"$cruller" trace -- $python "$clients/planted_bug.py" >log 2>&1
for _ in built cached; do
  [[ $(status_of "$cruller" check -- $python "$clients/planted_bug.py") == 1 ]]
  grep -qF "<source>:4:13: kernel 'smooth': read of argument 'in', 1 time" log
  grep -qF 'work-item (999, 0, 0): 4 bytes at offset 4000' log
  grep -qF '4 | out[i] = (in[i - 1]' log
done

"$cruller" capture --kernel smooth -- $python "$clients/planted_bug.py" >log 2>&1
[[ $(status_of "$cruller" check -- "$cruller" replay smooth.capture --runs 0) == 1 ]]
grep -qF "<source>:4:13: kernel 'smooth': read of argument 'in', 1 time" log

"$cruller" trace -- $python "$clients/planted_slow_spots.py" >log 2>&1
grep -qF 'longest: 350' log
grep -qF "slow: kernel 'collatz' was not vectorised: it was built with -cl-opt-disable" log
grep -qF "slow: 'read buffer' is used many times" log
$python -m json.tool trace.json >/dev/null

"$cruller" check -- $python "$clients/pyopencl_client.py" >log 2>&1
grep -qF 'no out-of-range access' log
