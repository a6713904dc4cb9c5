# Copy to .github/workflows/. List your clusters in the matrix, and set the variables
# ENSEMBLECTL_REPOSITORY (owner/name of your copy of ensemblectl) and ENSEMBLECTL_REF.
name: ensemblectl

on:
  pull_request:
  merge_group:
  push:
    branches: [main] # each branch that is deployed

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          repository: ${{ vars.ENSEMBLECTL_REPOSITORY }}
          ref: ${{ vars.ENSEMBLECTL_REF }}
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go build ./cmd/ensemblectl
      - uses: actions/upload-artifact@v4
        with:
          name: ensemblectl
          path: ensemblectl
          retention-days: 1

  check:
    needs: build
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        cluster: [minikube, openshift, openstack]
    permissions:
      actions: read
      contents: read
      security-events: write
    env:
      CLUSTER: ${{ matrix.cluster }}
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # the baseline is the merge base with the target branch
          persist-credentials: false
      - name: Fetch what a force push replaced
        if: github.event.forced && !github.event.created
        env:
          GH_TOKEN: ${{ github.token }}
          BEFORE: ${{ github.event.before }}
        run: git -c credential.helper='!gh auth git-credential' fetch --quiet origin "$BEFORE"
      - uses: actions/download-artifact@v4
        with:
          name: ensemblectl
          path: ${{ runner.temp }}/bin
      - run: chmod +x "$RUNNER_TEMP/bin/ensemblectl" && echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      # These two steps need code scanning. Without it, delete them.
      - name: Write SARIF
        run: ensemblectl render --check --cluster "$CLUSTER" --format sarif > "$RUNNER_TEMP/report.sarif" || [ $? -eq 1 ]
      - uses: github/codeql-action/upload-sarif@v4
        if: github.event_name != 'merge_group'
        with:
          sarif_file: ${{ runner.temp }}/report.sarif
          category: ensemblectl-${{ matrix.cluster }}
      - name: Check
        run: ensemblectl render --check --cluster "$CLUSTER" --format github

  diff:
    if: github.event_name == 'pull_request'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: ensemblectl
          path: ${{ runner.temp }}/bin
      - run: chmod +x "$RUNNER_TEMP/bin/ensemblectl" && echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      - name: Diff
        run: |
          ensemblectl diff --format markdown > "$RUNNER_TEMP/diff.md" || [ $? -eq 1 ]
          cat "$RUNNER_TEMP/diff.md" >> "$GITHUB_STEP_SUMMARY"
      - name: Comment
        # A fork's token cannot write. Its diff is in the job's summary.
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/diff.md" --edit-last --create-if-none
