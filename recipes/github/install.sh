#!/usr/bin/env bash
# Names the binary in the step's output: $BINARY, the release of the action's version, or one built from its source.
set -euo pipefail

if [ -z "${BINARY:-}" ]; then
    version=$(sed -n 's/^version = "\(.*\)".*/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml")
    case "$RUNNER_OS $RUNNER_ARCH" in
    "Linux X64") target=x86_64-unknown-linux-gnu ;;
    "Linux ARM64") target=aarch64-unknown-linux-gnu ;;
    "macOS ARM64") target=aarch64-apple-darwin ;;
    "Windows X64") target=x86_64-pc-windows-msvc ;;
    *) target=unreleased ;;
    esac
    name="caseharden-$version-$target"
    address="$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version/$name.tar.gz"
    cd "$RUNNER_TEMP"
    if curl -fsSL -O "$address" && curl -fsSL -O "$address.sha256"; then
        if command -v sha256sum >/dev/null; then
            sha256sum -c "$name.tar.gz.sha256"
        else
            shasum -a 256 -c "$name.tar.gz.sha256"
        fi
        tar xzf "$name.tar.gz"
        BINARY="$PWD/$name/caseharden"
    else
        echo "::notice::There is no release $name, so it is built from source. That takes minutes."
        cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$name"
        BINARY="$PWD/$name/bin/caseharden"
    fi
fi
echo "binary=$BINARY" >>"$GITHUB_OUTPUT"
