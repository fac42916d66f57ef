# shellcheck shell=bash
# What the suites share: selecting, running and recording tests for test/run.

source scripts/lib/postgres.sh
shopt -s nullglob

# record passed|failed|skipped NAME
record() { printf '%-7s %s: %s\n' "$1" "$SUITE" "$2" | tee -a "$RESULTS"; }

# record_skip NAME REASON
record_skip() {
  if [[ $2 ]]; then record skipped "$1 ($2)"; else record failed "$1 (skipped without a reason)"; fi
}

# Ends a suite that belongs to `make test-all` alone. It is no part of `make test`, and so not counted there.
need_thorough() {
  [[ ${THOROUGH-} == 1 ]] && return
  echo "not run $SUITE (slow; make test-all or THOROUGH=1 runs it)"
  exit 0
}

# Ends a suite, or the rest of it, that needs the public data sets.
need_shared() {
  [[ -d $SHARED/expected ]] && return
  record_skip "$1" "no data sets in $SHARED; set SHARED"
  exit 0
}

selected() { [[ $1 == *"${ONLY-}"* ]]; }

# run_test NAME COMMAND...: status 0 passes, and 77 skips for the reason in its last line. A failure shows its output.
run_test() {
  selected "$1" || return 0
  local log status
  log=$(mktemp)
  # Bash ignores -e anywhere below an `if` or `||`, so the status is taken without them.
  set +e
  (
    set -e
    "${@:2}"
  ) >"$log" 2>&1 </dev/null
  status=$?
  set -e
  case $status in
    0) record passed "$1" ;;
    77) record_skip "$1" "$(tail -n 1 "$log")" ;;
    *) record failed "$1" && tail -n 100 "$log" | sed 's/^/    /' ;;
  esac
  rm -f "$log"
}

# Starts the calling suite again inside scripts/with-postgres.
need_server() {
  [[ -n ${SUITE_HAS_SERVER-} ]] || SUITE_HAS_SERVER=1 exec scripts/with-postgres "$0"
}

# googletest_skip_reason TEST LOG
googletest_skip_reason() {
  awk -v test="$1" '/^\[/ { is_own = $2 == "RUN" && $4 == test; next } is_own && NF && !/: Skipped$/ { reason = $0 }
                    END { print reason }' "$2"
}

# run_googletest PROGRAM: records each of its tests.
run_googletest() {
  local log status=0 outcome name
  log=$(mktemp)
  build "$1"
  "$1" --gtest_color=no --gtest_filter="*${ONLY-}*" >"$log" 2>&1 || status=$?
  while read -r outcome name; do
    case $outcome in
      OK) record passed "$name" ;;
      FAILED) record failed "$name" ;;
      SKIPPED) record_skip "$name" "$(googletest_skip_reason "$name" "$log")" ;;
    esac
  done < <(sed -nE 's/^\[ +(OK|FAILED|SKIPPED) +\] ([^ ,]+\.[^ ,]+).* \([0-9]+ ms\)$/\1 \2/p' "$log")
  if ((status != 0)); then
    grep -vE '^\[( +OK |-+)\]|^$' "$log" | tail -n 100
    # A crash, or a leak found at exit, fails no single test.
    grep -q '^\[  FAILED  \]' "$log" || record failed "$1 ended with status $status"
  fi
  rm -f "$log"
}

# run_installcheck REGRESS|ISOLATION NAME: one test of PGXS's drivers, in a database of its own.
run_installcheck() {
  local output=${TEST_OUTPUT:-build}/${1,,}
  mkdir -p "$output"
  build installcheck REGRESS= ISOLATION= "$1=$2" || {
    head -n 80 "$output/regression.diffs"
    echo "The output is in $output/results/$2.out"
    return 1
  }
}
