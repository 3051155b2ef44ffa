name: Nightly

# Never on a pull request: the GPU jobs run on a self-hosted machine.
# There is no concurrency group for the whole: a GPU job that waits for its runner would hold up the next night.
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions: {}

env:
  BUDGET: ${{ vars.TENSORCASE_BUDGET || '600' }}
  CPU_ENVS: ${{ vars.TENSORCASE_CPU_ENVS || '[]' }} # as JSON; with none, the nightly matrix
  MODES: ${{ vars.TENSORCASE_MODES || 'all' }} # separated by commas; each has a job of its own
  HISTORY: nightly-history # a branch of one commit, which holds the site's report.json

jobs:
  plan:
    name: List the environments
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
    outputs:
      envs: ${{ steps.list.outputs.envs }}
      modes: ${{ steps.list.outputs.modes }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@6d4fd22b20465ccc0f7354476588e8df7c9ca0e0 # v7.1.0
        with:
          python-version: "3.11"
      - run: python -m pip install -e .
      - id: list
        run: |
          envs=$(python -m tensorcase.cli.nightly --step list --cpu-envs "$CPU_ENVS")
          modes=$(python -m tensorcase.cli.nightly --step list-modes --cpu-envs "$CPU_ENVS" --modes "$MODES" --budget "$BUDGET")
          echo "envs=$envs" >> "$GITHUB_OUTPUT"
          echo "modes=$modes" >> "$GITHUB_OUTPUT"

  cpu:
    name: ${{ matrix.env }} on CPU
    needs: plan
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        env: ${{ fromJSON(needs.plan.outputs.envs) }}
    env:
      SHARD: ${{ matrix.env }}
      UV_TORCH_BACKEND: cpu
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@6d4fd22b20465ccc0f7354476588e8df7c9ca0e0 # v7.1.0
        with:
          python-version: "3.11"
      - run: python -m pip install -e .
      # Only Jittor, which compiles itself and each kernel, is slower to build than to fetch from the cache.
      - id: restore
        if: ${{ startsWith(matrix.env, 'jittor-') }}
        uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        with:
          path: ~/.cache/tensorcase/envs
          key: env-${{ matrix.env }}-${{ endsWith(matrix.env, '-latest') && github.run_id || hashFiles('harness/tensorcase/frameworks/*/recipe.toml') }}
          restore-keys: env-${{ matrix.env }}-
      - run: python -m tensorcase.cli.nightly --step run --env "$SHARD" --budget "$BUDGET"
      - uses: actions/upload-artifact@cf430e030ddbb5b0abf93d22962f4752f3646cd9 # v7.0.2
        if: ${{ !cancelled() }}
        with:
          name: results-${{ matrix.env }}-cpu
          path: nightly/results
          overwrite: true # when the job is run again
          retention-days: 7
      - name: Keep the kernels, also after a sweep that fell short
        if: ${{ !cancelled() && steps.restore.outcome == 'success' && steps.restore.outputs.cache-hit != 'true' }}
        uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        with:
          path: ~/.cache/tensorcase/envs
          key: ${{ steps.restore.outputs.cache-primary-key }}

  modes:
    name: ${{ matrix.env }} on CPU
    needs: plan
    if: needs.plan.outputs.modes != '[]'
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        env: ${{ fromJSON(needs.plan.outputs.modes) }} # as in "torch-latest vmap"
    env:
      SHARD: ${{ matrix.env }}
      UV_TORCH_BACKEND: cpu
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@6d4fd22b20465ccc0f7354476588e8df7c9ca0e0 # v7.1.0
        with:
          python-version: "3.11"
      - run: python -m pip install -e .
      - run: python -m tensorcase.cli.nightly --step run --env "${SHARD% *}" --modes "${SHARD##* }" --budget "$BUDGET"
      - uses: actions/upload-artifact@cf430e030ddbb5b0abf93d22962f4752f3646cd9 # v7.0.2
        if: ${{ !cancelled() }}
        with:
          name: results-${{ matrix.env }}-cpu
          path: nightly/results
          overwrite: true
          retention-days: 7

  gpu:
    name: ${{ matrix.env }} on CUDA
    # The variable lists the environments as JSON, as in ["torch-latest", "torch-1.12.1"].
    if: vars.TENSORCASE_GPU_ENVS != '' && vars.TENSORCASE_GPU_ENVS != '[]' && github.ref_name == github.event.repository.default_branch
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 90
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        env: ${{ fromJSON(vars.TENSORCASE_GPU_ENVS || '["none"]') }}
    env:
      SHARD: ${{ matrix.env }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@6d4fd22b20465ccc0f7354476588e8df7c9ca0e0 # v7.1.0
        with:
          python-version: "3.11"
      - run: python -m pip install -e .
      - run: python -m tensorcase.cli.nightly --step run --env "$SHARD" --budget "$BUDGET" --device cuda
      - uses: actions/upload-artifact@cf430e030ddbb5b0abf93d22962f4752f3646cd9 # v7.0.2
        if: ${{ !cancelled() }}
        with:
          name: results-${{ matrix.env }}-cuda
          path: nightly/results
          overwrite: true
          retention-days: 7

  report:
    name: Merge and report
    needs: [cpu, modes] # not gpu, which can stay in the queue for a day
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    permissions:
      actions: read # to see how the GPU jobs are getting on
      contents: read
    env:
      GPU_ENVS: ${{ github.ref_name == github.event.repository.default_branch && vars.TENSORCASE_GPU_ENVS || '[]' }}
    outputs:
      site: ${{ steps.site.outcome }}
      pages: pages-${{ github.run_attempt }}
      history: ${{ steps.history.outputs.commit }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # which brings the history's branch too
          persist-credentials: false
      - uses: actions/setup-python@6d4fd22b20465ccc0f7354476588e8df7c9ca0e0 # v7.1.0
        with:
          python-version: "3.11"
      - run: python -m pip install -e .
      - name: Wait for the GPU jobs, for as long as a runner is working on them
        if: ${{ env.GPU_ENVS != '[]' }}
        continue-on-error: true # what has not arrived is shown as missing
        env:
          GH_TOKEN: ${{ github.token }}
          IDLE: ${{ vars.TENSORCASE_GPU_IDLE_MINUTES || '2' }}
        run: python -m tensorcase.cli.gpu_jobs --minutes 90 --idle-minutes "$IDLE"
      - id: history
        name: Fetch the night before
        run: |
          commit=$(git for-each-ref --format='%(objectname)' "refs/remotes/origin/$HISTORY")
          echo "commit=$commit" >> "$GITHUB_OUTPUT"
          if [ -n "$commit" ]; then
            mkdir -p nightly/site
            git show "$commit:report.json" > nightly/site/report.json
          fi
      - name: Or take over a history that was kept in the cache
        if: ${{ steps.history.outputs.commit == '' }}
        uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        with:
          path: nightly/site/report.json
          key: history-
          restore-keys: history-
      - uses: actions/download-artifact@9000827ccba6bdab643e8b6fd33ac0654aef8333 # v8.0.2
        with:
          pattern: results-*
          merge-multiple: true
          path: nightly/results
      - name: Merge, and fail if anything changed or is missing
        run: python -m tensorcase.cli.nightly --step merge --budget "$BUDGET" --modes "eager,$MODES" --cpu-envs "$CPU_ENVS" --gpu-envs "$GPU_ENVS"
      - if: ${{ !cancelled() && hashFiles('nightly/site/index.html') != '' }}
        uses: actions/upload-artifact@cf430e030ddbb5b0abf93d22962f4752f3646cd9 # v7.0.2
        with:
          name: site
          path: nightly/site
          overwrite: true
          retention-days: 30
      - id: site
        if: ${{ !cancelled() && hashFiles('nightly/site/index.html') != '' && github.ref_name == github.event.repository.default_branch }}
        uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        with:
          name: pages-${{ github.run_attempt }}
          path: nightly/site

  # A job of its own, so that the right to push never meets what pip installs.
  history:
    name: Keep the history
    needs: report
    if: ${{ !cancelled() && needs.report.outputs.site == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write # to push the branch
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: true
      - uses: actions/download-artifact@9000827ccba6bdab643e8b6fd33ac0654aef8333 # v8.0.2
        with:
          name: site
          path: nightly/site
      - name: Replace the branch, unless another night has since
        env:
          BEFORE: ${{ needs.report.outputs.history }}
        run: |
          blob=$(git hash-object -w nightly/site/report.json)
          tree=$(printf '100644 blob %s\treport.json\n' "$blob" | git mktree)
          commit=$(git -c user.name=tensorcase -c user.email=nightly@tensorcase.invalid commit-tree "$tree" -m "The nightly report's history")
          git push --force-with-lease="refs/heads/$HISTORY:$BEFORE" origin "$commit:refs/heads/$HISTORY"

  publish:
    name: Publish the site
    needs: report
    if: ${{ !cancelled() && needs.report.outputs.site == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    concurrency: pages
    permissions:
      pages: write # to deploy
      id-token: write # Pages checks where a deployment comes from
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@368f82528645a54fb793d4d04e342629a3f51346 # v5.0.1
        with:
          artifact_name: ${{ needs.report.outputs.pages }}
