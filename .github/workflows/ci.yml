name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13"]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: pyproject.toml
      - run: .ci/run

  image:
    name: image (${{ matrix.architecture }})
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 15
    strategy:
      fail-fast: false
      matrix:
        include:
          - { architecture: amd64, runner: ubuntu-24.04 }
          - { architecture: arm64, runner: ubuntu-24.04-arm }
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: docker compose build
      - name: Learn, speak and draw in separate containers, from one encrypted volume
        env:
          MARKOV_DATABASE_KEY: not-a-secret
        run: |
          docker compose run --rm -v "$PWD/LICENSE:/text.txt:ro" bot import /text.txt --guild 1
          docker compose run --rm bot say --guild 1 --seed software
          docker compose run --rm bot graph software --guild 1 -o /tmp/graph.png
