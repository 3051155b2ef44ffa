name: Nightly

# Never on a pull request: the GPU jobs run on a self-hosted machine.
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions: {}

concurrency:
  group: nightly

jobs:
  plan:
    name: List the environments
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
    outputs:
      envs: ${{ steps.list.outputs.envs }}
    steps:
      - uses: actions/checkout@11bd71901bbe5b1630ceea73d27597364c9af683 # v4.2.2
        with:
          persist-credentials: false
      - uses: actions/setup-python@a26af69be951a213d495a4c3e4e4022e16d87065 # v5.6.0
        with:
          python-version: "3.11"
      - run: python -m pip install -e .
      - id: list
        run: |
          envs=$(python -m tensorcase.cli.nightly --step list)
          echo "envs=$envs" >> "$GITHUB_OUTPUT"

  cpu:
    name: ${{ matrix.env }} on CPU
    needs: plan
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        env: ${{ fromJSON(needs.plan.outputs.envs) }}
    env:
      SHARD: ${{ matrix.env }}
      TENSORCASE_MAX_GB: "6" # so that yesterday's nightly builds are evicted
      UV_TORCH_BACKEND: cpu
    steps:
      - uses: actions/checkout@11bd71901bbe5b1630ceea73d27597364c9af683 # v4.2.2
        with:
          persist-credentials: false
      - uses: actions/setup-python@a26af69be951a213d495a4c3e4e4022e16d87065 # v5.6.0
        with:
          python-version: "3.11"
      - run: python -m pip install -e .
      # A moving environment is saved anew each night, with its new release or Jittor's new kernels.
      - uses: actions/cache@5a3ec84eff668545956fd18022155c47e93e2684 # v4.2.3
        if: ${{ !endsWith(matrix.env, '-nightly') }}
        with:
          path: ~/.cache/tensorcase/envs
          key: env-${{ matrix.env }}-${{ hashFiles('harness/tensorcase/envs/recipes.toml') }}-${{ endsWith(matrix.env, '-latest') && github.run_id || 'fixed' }}
          restore-keys: env-${{ matrix.env }}-${{ hashFiles('harness/tensorcase/envs/recipes.toml') }}-
      - run: python -m tensorcase.cli.nightly --step run --env "$SHARD"
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        if: ${{ !cancelled() }}
        with:
          name: results-${{ matrix.env }}-cpu
          path: nightly/results
          retention-days: 7

  gpu:
    name: ${{ matrix.env }} on CUDA
    # The variable lists the environments as JSON, as in ["torch-latest", "torch-1.12.1"].
    if: vars.TENSORCASE_GPU_ENVS != '' && github.ref_name == github.event.repository.default_branch
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 60
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        env: ${{ fromJSON(vars.TENSORCASE_GPU_ENVS || '["none"]') }}
    env:
      SHARD: ${{ matrix.env }}
    steps:
      - uses: actions/checkout@11bd71901bbe5b1630ceea73d27597364c9af683 # v4.2.2
        with:
          persist-credentials: false
      - uses: actions/setup-python@a26af69be951a213d495a4c3e4e4022e16d87065 # v5.6.0
        with:
          python-version: "3.11"
      - run: python -m pip install -e .
      - run: python -m tensorcase.cli.nightly --step run --env "$SHARD" --device cuda
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        if: ${{ !cancelled() }}
        with:
          name: results-${{ matrix.env }}-cuda
          path: nightly/results
          retention-days: 7

  report:
    name: Merge and report
    needs: [cpu, gpu]
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: read
    outputs:
      site: ${{ steps.site.outcome }}
    steps:
      - uses: actions/checkout@11bd71901bbe5b1630ceea73d27597364c9af683 # v4.2.2
        with:
          persist-credentials: false
      - uses: actions/setup-python@a26af69be951a213d495a4c3e4e4022e16d87065 # v5.6.0
        with:
          python-version: "3.11"
      - run: python -m pip install -e .
      - name: Fetch the night before
        uses: actions/cache/restore@5a3ec84eff668545956fd18022155c47e93e2684 # v4.2.3
        with:
          path: nightly/site/report.json
          key: history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: history-
      - uses: actions/download-artifact@d3f86a106a0bac45b974a628896c90dbdf5c8093 # v4.3.0
        with:
          pattern: results-*
          merge-multiple: true
          path: nightly/results
      - name: Merge, and fail if anything changed or is missing
        env:
          GPU_ENVS: ${{ vars.TENSORCASE_GPU_ENVS || '[]' }}
        run: python -m tensorcase.cli.nightly --step merge --gpu-envs "$GPU_ENVS"
      - name: Keep the history
        if: ${{ !cancelled() && hashFiles('nightly/site/index.html') != '' }}
        uses: actions/cache/save@5a3ec84eff668545956fd18022155c47e93e2684 # v4.2.3
        with:
          path: nightly/site/report.json
          key: history-${{ github.run_id }}-${{ github.run_attempt }}
      - id: site
        if: ${{ !cancelled() && hashFiles('nightly/site/index.html') != '' }}
        uses: actions/upload-pages-artifact@56afc609e74202658d3ffba0e8f6dda462b719fa # v3.0.1
        with:
          path: nightly/site

  publish:
    name: Publish the site
    needs: report
    if: ${{ !cancelled() && needs.report.outputs.site == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      pages: write # to deploy
      id-token: write # Pages checks where a deployment comes from
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@d6db90164ac5ed86f2b6aed7e0febac5b3c0c03e # v4.0.5
