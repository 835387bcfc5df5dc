name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
        dependencies: [pinned, oldest]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - if: matrix.dependencies == 'pinned'
        run: make test
      - if: matrix.dependencies == 'oldest'
        run: |
          python -m pip install uv
          .ci/matrix ${{ matrix.python }} oldest
