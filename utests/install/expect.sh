# shellcheck shell=dash
# Sourced by the tests in this folder, to check what a command says.

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# run STATUS COMMAND...: the command must end with that status. What it printed is kept for `says` and `omits`.
run() {
  local wanted="$1" status=0
  shift
  output=$("$@" 2>&1) || status=$?
  [ "$status" = "$wanted" ] || { show; fail "status $status, not $wanted: $*"; }
}

show() { printf '%s\n' "$output"; }

# says PATTERN...: each extended regular expression matches a line.
says() {
  for pattern; do
    show | grep -E -- "$pattern" >/dev/null || { show; fail "no line matches: $pattern"; }
  done
}

# omits TEXT: it does not occur.
omits() {
  case $output in *"$1"*) show; fail "it says: $1" ;; esac
}
