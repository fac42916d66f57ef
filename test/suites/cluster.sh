#!/usr/bin/env bash
# Each executable of test/cluster/, on a server of its own. Its libpq programs are in build/test/cluster/.
set -euo pipefail
source test/support/harness.sh

build all cluster-programs
for script in test/cluster/*.sh; do
  [[ -x $script ]] || continue
  # They spend much of their time waiting.
  while (($(jobs -rp | wc -l) > $(nproc))); do wait -n; done
  run_test "$(basename "$script" .sh)" scripts/with-postgres "$script" &
done
wait
