#!/usr/bin/env bash
# The source archive names one version throughout. Under THOROUGH, the README's examples run after an
# installation from that archive, from a clone and from the Debian package. All three hold the last commit.
source test/support/cluster.sh
source test/support/pages.sh

[[ -e .git ]] || skip "not a git checkout"

root=$SANDBOX/install
bindir=$(pg_config --bindir)
export PG_CONFIG=${bindir#"$root"}/pg_config
unset MAKEFLAGS
version=$(sql -c "SELECT extversion FROM pg_extension WHERE extname = 'pg_itemsets'")
unpacked=$SANDBOX/pg_itemsets-$version

make -s dist
unzip -q "build/pg_itemsets-$version.zip" -d "$SANDBOX"
found=$(sql -v meta="$(<"$unpacked/META.json")" <<<"
  SELECT meta->>'version', meta#>>'{provides,pg_itemsets,version}' FROM CAST(:'meta' AS jsonb) meta")
[[ $found == "$version|$version" ]] || fail "META.json says $found, not $version"
grep -qE "^## $version( |$)" "$unpacked/CHANGELOG.md" || fail "CHANGELOG.md lacks $version"
make -s -C "$unpacked" "build/pg_itemsets--$version.sql"

[[ ${THOROUGH-} == 1 ]] || exit 0

from_archive() { make -s -j"$(nproc)" -C "$unpacked" install DESTDIR="$root"; }

from_clone() {
  git clone -q "file://$PROJECT" "$SANDBOX/clone"
  make -s -j"$(nproc)" -C "$SANDBOX/clone" install DESTDIR="$root"
}

from_deb() {
  make -s -C "$SANDBOX/clone" deb
  local package=("$SANDBOX"/clone/build/postgresql-*-pg-itemsets_"$version"-1_*.deb)
  apt-get --simulate install "${package[0]}" >/dev/null
  dpkg-deb --extract "${package[0]}" "$root"
}

sources=(from_archive from_clone)
# The package is for the distribution's PostgreSQL only.
if [[ $PG_CONFIG == /usr/lib/postgresql/* ]]; then sources+=(from_deb); fi

for install in "${sources[@]}"; do
  find "$root" -type f -name 'pg_itemsets*' -delete
  expect 0 "SELECT count(*) FROM pg_available_extensions WHERE name = 'pg_itemsets'"
  (umask 022 && "$install")
  createdb "$install"
  run_page "$unpacked/README.md" "$install"
  # The README's last examples make a stream, whose worker must start from these files too.
  PGDATABASE=$install await 'SELECT bool_and(refreshed_at IS NOT NULL) FROM itemsets.streams'
done
