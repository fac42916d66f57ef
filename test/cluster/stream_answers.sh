#!/usr/bin/env bash
# The right answers in $SHARED/expected, reproduced by streams.
source test/support/cluster.sh

[[ -d ${SHARED-}/expected ]] || skip "no data sets in ${SHARED-}; set SHARED"
test/data/load online_retail online_retail_weeks_expected online_retail_weeks_bundles_expected retail retail_expected
sql -c "DELETE FROM online_retail WHERE batch > '$(rounds 2011-01-20 infinity)'" -f test/cluster/stream_answers.sql
