name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:
    inputs:
      full:
        description: Run the full MAML grid and the studies
        type: boolean
        default: true

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    env:
      UV_TORCH_BACKEND: cpu  # the usual build brings gigabytes of CUDA
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"

      # New package versions start from nothing, and so does the weekly run.
      - uses: actions/cache/restore@v5
        if: github.event_name != 'schedule'
        with:
          path: ${{ runner.temp }}/built.tar
          key: built-${{ hashFiles('envs/requirements*.txt') }}-${{ github.run_id }}
          restore-keys: built-${{ hashFiles('envs/requirements*.txt') }}-
      - run: .ci/cache unpack "$RUNNER_TEMP/built.tar"

      - run: bash .ci/run
      - run: .ci/artifacts --full
        if: github.event_name == 'schedule' || inputs.full

      - run: .ci/cache pack "$RUNNER_TEMP/built.tar"
      - uses: actions/cache/save@v5
        with:
          path: ${{ runner.temp }}/built.tar
          key: built-${{ hashFiles('envs/requirements*.txt') }}-${{ github.run_id }}
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: figures-tables-report
          path: |
            figures
            !figures/reference
            results/tables
            report.html
