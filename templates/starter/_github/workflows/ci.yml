name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # `diff` reads the base branch
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      # `--no` keeps npx to the installed mcpgen, which is not on the npm registry.
      - name: The generated code matches the manifest
        run: npx --no -- mcpgen build --check --format github
      - name: Lint the manifest
        run: npx --no -- mcpgen lint --format github
      - run: npm run typecheck
      - run: npm test
      - name: Existing clients keep working
        if: github.event_name == 'pull_request'
        shell: bash # with pipefail, so that `tee` does not hide a breaking change
        env:
          BASE: origin/${{ github.base_ref }}
        run: npx --no -- mcpgen diff "$BASE" --format markdown | tee -a "$GITHUB_STEP_SUMMARY"
