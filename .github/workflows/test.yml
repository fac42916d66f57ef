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
        os: [ubuntu-24.04]
        include:
          - {postgres: 18, os: ubuntu-24.04-arm}
    runs-on: ${{ matrix.os }}
    container: gcc:16
    timeout-minutes: 30
    env:
      POSTGRES: ${{ matrix.postgres }}
      PG_CONFIG: /usr/lib/postgresql/${{ matrix.postgres }}/bin/pg_config
    steps:
      - uses: actions/checkout@v7
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - name: Install PostgreSQL from its own apt repository
        run: |
          apt-get update
          apt-get install -y postgresql-common
          /usr/share/postgresql-common/pgdg/apt.postgresql.org.sh -y
          apt-get install -y "postgresql-$POSTGRES" "postgresql-server-dev-$POSTGRES"
      - run: make test

  lint-and-package:
    runs-on: ubuntu-24.04
    container: gcc:16
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: make lint
      - run: make dist deb
      - uses: actions/upload-artifact@v7
        with:
          name: packages
          path: |
            build/*.zip
            build/*.deb
