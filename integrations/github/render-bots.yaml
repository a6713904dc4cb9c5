# Renders a bot's branch again, and pushes the result to it. Copy to .github/workflows/,
# beside ensemblectl.yaml, whose variables it shares.
#
# Store a token that may write this repository's contents as RENDER_TOKEN, both as an
# Actions secret and as a Dependabot secret. A push with the job's own token starts no check.
name: render-bots

# Only those who may write here can cause a push, so no fork's content meets the token.
on:
  push:
    branches: ["renovate/**", "dependabot/**", flux-image-updates]

permissions:
  contents: read

concurrency:
  group: render-${{ github.ref }}
  cancel-in-progress: true

jobs:
  render:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          repository: ${{ vars.ENSEMBLECTL_REPOSITORY }}
          ref: ${{ vars.ENSEMBLECTL_REF }}
          path: ensemblectl
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: ensemblectl/go.mod
          cache-dependency-path: ensemblectl/go.sum
      - run: go -C ensemblectl build -o "$RUNNER_TEMP/bin/" ./cmd/ensemblectl && echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      - uses: actions/checkout@v6
        with:
          path: repository
          fetch-depth: 0 # the baseline is the merge base with the deployed branch
          persist-credentials: false
      # Without --prune, so that no bot removes an overlay's output.
      - name: Render
        working-directory: repository
        run: ensemblectl render --format github
      - name: Push
        working-directory: repository
        env:
          GH_TOKEN: ${{ secrets.RENDER_TOKEN }}
        run: |
          git add --all
          if git diff --cached --quiet; then exit 0; fi
          git -c user.name=ensemblectl -c user.email=render@ensemblectl.invalid commit --quiet -m "Render again" -m "[dependabot skip]"
          git -c credential.helper='!gh auth git-credential' push --quiet origin "HEAD:$GITHUB_REF"
