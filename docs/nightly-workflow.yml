# Copy this into .github/workflows/ of the compiler's repository. Set the variable CRASHBISECT_PACKAGE to the git URL
# or the tarball that you install crashbisect from, and keep the corpus in reproducers/.
name: Nightly crash check

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

# Each night goes on from the state of the one before.
concurrency: crashbisect-nightly

jobs:
  nightly:
    runs-on: ubuntu-24.04
    timeout-minutes: 360
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Install
        env:
          PACKAGE: ${{ vars.CRASHBISECT_PACKAGE }}
        run: |
          sudo apt-get update
          sudo apt-get install -y ninja-build ccache gdb
          npm install --prefix "$RUNNER_TEMP/tool" "$PACKAGE"

      # A cache entry never changes, so each night saves a new one, and restores the newest.
      - uses: actions/cache/restore@v4
        with:
          path: ${{ runner.temp }}/state
          key: crashbisect-state-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: crashbisect-state-
      - uses: actions/cache/restore@v4
        with:
          path: |
            ${{ runner.temp }}/cache/v1/entries
            ${{ runner.temp }}/cache/v1/ccache
          key: crashbisect-builds-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: crashbisect-builds-

      # The budget leaves time to save the state before GitHub ends the job.
      - name: Run the corpus
        env:
          CCACHE_MAXSIZE: 2G
        run: >
          "$RUNNER_TEMP/tool/node_modules/.bin/crashbisect" nightly --preset llvm --corpus reproducers
          --state "$RUNNER_TEMP/state" --cache "$RUNNER_TEMP/cache" --cache-limit 4G
          --budget 5h20m --junit "$RUNNER_TEMP/junit.xml"

      - uses: actions/cache/save@v4
        if: always()
        with:
          path: ${{ runner.temp }}/state
          key: crashbisect-state-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: |
            ${{ runner.temp }}/cache/v1/entries
            ${{ runner.temp }}/cache/v1/ccache
          key: crashbisect-builds-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: crashbisect
          path: |
            ${{ runner.temp }}/state/index.html
            ${{ runner.temp }}/state/reports
            ${{ runner.temp }}/junit.xml
