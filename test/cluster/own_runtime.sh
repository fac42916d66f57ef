#!/usr/bin/env bash
# Our libraries need no C++ runtime from the server, whose own may be older, and offer theirs to no other.
source test/support/cluster.sh

mapfile -t libraries < <(find "$SANDBOX/install" -name 'pg_itemsets*.so')
((${#libraries[@]} > 0)) || fail 'no library is installed'
for library in "${libraries[@]}"; do
  ! readelf --dynamic "$library" | grep -E 'libstdc\+\+|libgcc_s' || fail "$library needs the runtime"
  ! nm --dynamic --demangle "$library" | grep -E 'std::|operator new|__cxa_throw|_Unwind_' ||
    fail "$library shares the runtime's symbols"
done
# Exceptions find their handlers.
refused 22023 'SELECT itemsets.top_k(itemsets.collect(1, 1), -1)'
