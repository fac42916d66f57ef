# shellcheck shell=bash
# TCP for the tests whose clients need it. Any local user can reach such a port, so it asks for a password.

LOOPBACK_PASSWORD=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
export LOOPBACK_PASSWORD

# server_start_on_loopback NAME: on a free port, which also names its socket from then on.
server_start_on_loopback() {
  local port
  printf 'local all all trust\nhost all all 127.0.0.1/32 scram-sha-256\n' >"$(server_data "$1")/pg_hba.conf"
  for port in $(shuf -i 20000-30000 -n 5); do
    server_configure "$1" "listen_addresses = '127.0.0.1'" "port = $port"
    if server_start "$1"; then return; fi
  done
  return 1
}

server_port() { sed -n 4p "$(server_data "$1")/postmaster.pid"; }
