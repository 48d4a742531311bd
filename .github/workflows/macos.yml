# Runs generated profiles, and the evaluator's claims about Seatbelt, under the real sandbox-exec.
name: macOS

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  seatbelt:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: go test -v ./seatbelt/... ./internal/run/...
      - run: go test -v -run 'Doctor|Seatbelt|SBPL' ./cmd/sbx-ls
      - run: go run ./cmd/sbx-ls doctor
