# shellcheck shell=bash
# Throwaway PostgreSQL servers. All of their files, a relocated copy of the installation included, lie in
# $SANDBOX, and each listens on its own socket only. scripts/with-postgres makes the sandbox and the server
# "main"; a command that it runs may source this file to start more, and need not stop them.

PROJECT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# The server refuses to run as root.
as_server_user() {
  if ((EUID == 0)); then
    (cd "$SANDBOX" && setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "$@")
  else
    "$@"
  fi
}

sandbox_create() {
  # Not under TMPDIR: socket paths are short, and the server's user must be able to reach them.
  SANDBOX=$(mktemp -d /tmp/pg_itemsets.XXXXXX)
  export SANDBOX
  if ((EUID == 0)); then chown nobody "$SANDBOX"; fi
}

sandbox_destroy() {
  local pid_file
  for pid_file in "$SANDBOX"/*/data/postmaster.pid; do
    [[ -f $pid_file ]] || continue
    as_server_user pg_ctl stop -s -m immediate -D "${pid_file%/*}" || true
  done
  rm -rf "$SANDBOX"
}

# rewrite_path PROGRAM PATH NEW_ROOT: conda's builds do not relocate themselves. Their paths are padded with
# zero bytes instead, for an installer to overwrite.
rewrite_path() {
  OLD=$2 ROOT=$3 perl -0777 -pi -e \
    '$room = length $ENV{ROOT}; s/(?<=\0)\Q$ENV{OLD}\E\0{$room}(?=\0)/$ENV{ROOT}$ENV{OLD}/g' "$1"
}

# Installs the extension into a copy of $PG_CONFIG's PostgreSQL, and puts that first on PATH. The programs
# find their files relative to their real path, so they are copied; for the rest, links do.
sandbox_install() {
  local pg_config=${PG_CONFIG:-pg_config} root=$SANDBOX/install bindir directory
  bindir=$("$pg_config" --bindir)
  (
    umask 022
    mkdir -p "$root$bindir"
    cp -a "$bindir/." "$root$bindir"
    for directory in "$("$pg_config" --sharedir)" "$("$pg_config" --pkglibdir)"; do
      mkdir -p "$root$directory"
      cp -rsn "$directory/." "$root$directory"
      [[ $("$root$bindir/pg_config" --sharedir) == "$root"/* ]] ||
        rewrite_path "$root$bindir/postgres" "$directory" "$root"
    done
    find "$root" -type l -name 'pg_itemsets*' -delete
    build install DESTDIR="$root" PG_CONFIG="$pg_config"
  )
  export PATH=$root$bindir:$PATH
}

build() { make -s -C "$PROJECT" -j"$(nproc)" "$@"; }

server_host() { echo "$SANDBOX/$1"; }
server_data() { echo "$SANDBOX/$1/data"; }
server_log() { echo "$SANDBOX/$1/log"; }

# server_configure NAME 'setting = value'...: takes effect at the next start.
server_configure() { printf '%s\n' "${@:2}" >>"$(server_data "$1")/postgresql.conf"; }

# server_init NAME [INITDB_OPTION...]
server_init() {
  as_server_user mkdir "$(server_host "$1")"
  as_server_user initdb -D "$(server_data "$1")" --username=postgres --auth=trust --no-sync \
    --data-checksums --encoding=UTF8 --locale=C.UTF-8 "${@:2}" >/dev/null
  server_configure "$1" "listen_addresses = ''" "unix_socket_directories = '$(server_host "$1")'" \
    "port = 5432" "timezone = 'UTC'" "fsync = off" "max_prepared_transactions = 20" \
    "itemsets.notice_after = 0" # or a test's output would depend on the machine's speed
}

# server_init_standby NAME PRIMARY
server_init_standby() {
  as_server_user mkdir "$(server_host "$1")"
  as_server_user pg_basebackup -h "$(server_host "$2")" -D "$(server_data "$1")" \
    --write-recovery-conf --checkpoint=fast --no-sync
  server_configure "$1" "unix_socket_directories = '$(server_host "$1")'"
}

# server_control NAME PG_CTL_ARGUMENT...: "promote", "reload", "restart -m immediate".
server_control() {
  as_server_user pg_ctl -s -w -D "$(server_data "$1")" -l "$(server_log "$1")" "${@:2}" </dev/null || {
    tail -n 20 "$(server_log "$1")" >&2
    return 1
  }
}

server_start() { server_control "$1" start; }

# server_stop NAME [fast|immediate]
server_stop() { server_control "$1" stop -m "${2:-fast}"; }

# on_server NAME COMMAND...: runs a client against another server than "main".
on_server() { PGHOST=$(server_host "$1") "${@:2}"; }

# sql [PSQL_ARGUMENT...]: prints bare rows, and fails at the first error.
sql() { psql -X -q -A -t -v ON_ERROR_STOP=1 "$@"; }

# create_database NAME [CREATEDB_OPTION...]: with the extension in it.
create_database() {
  createdb "${@:2}" "$1"
  sql -d "$1" -c 'CREATE EXTENSION pg_itemsets'
}
