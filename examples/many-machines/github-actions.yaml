# Splits an experiment over four runners, and joins their ledgers. Copy it to .github/workflows/ in a checkout of mcpmeter.
# It needs the variable MODEL_URL, and the secret MODEL_API_KEY if the experiment has `apiKeyEnv: MODEL_API_KEY`.
name: Experiment
on: workflow_dispatch
permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 360
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: npm ci
      # Install the agent and the servers that your experiment names. It should have `cluster: kind`: runners have Docker and kind.
      - run: npm install --global kubernetes-mcp-server@0.0.67
      - name: Run this shard
        env:
          MODEL_URL: ${{ vars.MODEL_URL }}
          MODEL_API_KEY: ${{ secrets.MODEL_API_KEY }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: node dist/mcpmeter.js run experiment.yaml --shard "$SHARD" --model-url "$MODEL_URL" --ledger results/ledger.db
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: results

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: npm ci
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - run: node dist/mcpmeter.js ledger merge shards/*/ledger.db --ledger results/ledger.db
      - run: node dist/mcpmeter.js compare --markdown --ledger results/ledger.db >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        with:
          name: results
          path: results
