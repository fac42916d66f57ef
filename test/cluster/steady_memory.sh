#!/usr/bin/env bash
# A backend's memory stays flat over 10,000 calls, errors and cancels included.
source test/support/cluster.sh

build/test/cluster/steady_memory
