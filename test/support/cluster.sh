# shellcheck shell=bash
# Sourced by each test of test/cluster/. A test starts in the project's root, with a server "main" of its own
# and the extension in the default database. scripts/lib/postgres.sh starts more servers.

set -euo pipefail
source scripts/lib/postgres.sh

fail() {
  echo "$*" >&2
  exit 1
}

skip() {
  echo "$*"
  exit 77
}

# rounds QUICK THOROUGH: the first under `make test`, the second under `make test-all`.
rounds() { if [[ ${THOROUGH-} == 1 ]]; then echo "$2"; else echo "$1"; fi; }

# expect ROWS QUERY
expect() {
  local found
  found=$(sql -c "$2")
  [[ $found == "$1" ]] || fail "$2: expected '$1', found '$found'"
}

# refused SQLSTATE QUERY [PSQL_ARGUMENT...]: those come before the query.
refused() {
  local message
  message=$(sql -v VERBOSITY=sqlstate "${@:3}" -c "$2" 2>&1) && fail "$2: no error"
  [[ $message == *"$1" ]] || fail "$2: expected $1, found '$message'"
}

# await QUERY: waits up to a minute, or five in a thorough run, for it to say true.
await() {
  local deadline=$((SECONDS + $(rounds 60 300)))
  until [[ $(sql -c "$1" 2>/dev/null) == t ]]; do
    ((SECONDS < deadline)) || fail "still not true: $1"
    sleep 0.1
  done
}
