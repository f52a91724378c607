# Copy this to .github/workflows/, and put the owner of caseharden's repository in the place of OWNER.
name: caseharden
on:
  pull_request:
  schedule:
    - cron: '17 2 * * *'
jobs:
  comment:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-java@v5
        with: {distribution: temurin, java-version: 21}
      - uses: actions/cache/restore@v4
        with:
          path: .caseharden/cache-*.sqlite*
          key: caseharden-${{ github.sha }}
          restore-keys: caseharden-
      - uses: OWNER/caseharden@v0.1.0
  nightly:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with: {distribution: temurin, java-version: 21}
      - uses: actions/cache@v4
        with:
          path: .caseharden/cache-*.sqlite*
          key: caseharden-${{ github.run_id }}
          restore-keys: caseharden-
      - uses: OWNER/caseharden@v0.1.0
        with:
          publish: branch
