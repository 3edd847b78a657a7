name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  run:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: tests and linters, command: .ci/run }
          - { name: every way to install, command: ./run test install }
          - { name: arm64, command: ./run test arm64 }
          - { name: packages, command: ./run package 3.10 3.11 3.12 3.13 3.14 }
    name: ${{ matrix.name }}
    runs-on: ubuntu-latest
    timeout-minutes: 180
    # As root on Debian, ./run installs the system's packages too. PostgreSQL's tests need namespaces.
    container:
      image: debian:12
      options: --init --security-opt seccomp=unconfined --security-opt apparmor=unconfined
    env:
      TAILRACE_CACHE: /var/cache/tailrace
    steps:
      - run: apt-get update && apt-get install --yes ca-certificates curl git
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: |
            /var/cache/tailrace/ccache
            /var/cache/tailrace/tidy
          key: ${{ matrix.name }}-${{ github.sha }}
          restore-keys: ${{ matrix.name }}-
      - run: ${{ matrix.command }}
      - if: matrix.name == 'packages'
        uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist/
