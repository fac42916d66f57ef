name: test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        postgres: [15, 16, 17, 18]
        compiler: [g++, clang++]
        os: [ubuntu-24.04]
        include:
          - {postgres: 18, compiler: g++, os: ubuntu-24.04-arm}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      CXX: ${{ matrix.compiler }}
      POSTGRES: ${{ matrix.postgres }}
      PG_CONFIG: /usr/lib/postgresql/${{ matrix.postgres }}/bin/pg_config
    steps:
      - uses: actions/checkout@v4
      - name: Install PostgreSQL from its own apt repository
        run: |
          sudo apt-get update
          sudo apt-get install -y postgresql-common
          sudo /usr/share/postgresql-common/pgdg/apt.postgresql.org.sh -y
          sudo apt-get install -y clang "postgresql-$POSTGRES" "postgresql-server-dev-$POSTGRES"
      - run: make test

  # The formatter's and the linters' verdicts change with their version, so the distribution is fixed.
  lint-and-package:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 30
    steps:
      - run: apt-get update && apt-get install -y ca-certificates git make
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: make lint
      - run: make dist deb
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: |
            build/*.zip
            build/*.deb
