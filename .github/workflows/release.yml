name: release
on:
  push:
    tags: ['v*']
permissions:
  contents: read
jobs:
  archive:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Linux, since a binary needs the glibc that it was built on.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with: {distribution: temurin, java-version: 17}
      - uses: actions/setup-node@v5
        with: {node-version: 22}
      - run: rustup update stable && rustup default stable
      - run: scripts/package
      - name: Try the archive away from the checkout
        run: |
          cd "$RUNNER_TEMP"
          tar xzf - --strip-components=1 <"$(echo "$GITHUB_WORKSPACE"/dist/*.tar.gz)"
          test "$(./caseharden --version)" = "caseharden ${GITHUB_REF_NAME#v}"
          ./caseharden amplify --example
          test -s caseharden-example/.caseharden/latest/tests.patch
      - uses: actions/upload-artifact@v4
        with:
          name: archive-${{ matrix.os }}
          path: dist
  publish:
    needs: archive
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with: {pattern: archive-*, merge-multiple: true}
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./caseharden-*
        env:
          GH_TOKEN: ${{ github.token }}
  demo:
    needs: archive
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: write
      id-token: write
    environment: github-pages
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with: {name: archive-ubuntu-22.04, path: dist}
      - run: |
          tar xzf dist/*.tar.gz --strip-components=1 -C dist
          scripts/demo dist/caseharden site
      - uses: actions/upload-pages-artifact@v4
        with: {path: site}
      - uses: actions/deploy-pages@v4
