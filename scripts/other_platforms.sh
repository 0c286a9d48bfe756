#!/usr/bin/env bash
# From x86-64 Debian or Ubuntu: test the core on Arm, build for macOS, and check for Windows.
# `make test-platforms` runs this.
set -euo pipefail
cd "$(dirname "$0")/.."

arm=aarch64-unknown-linux-gnu mac=aarch64-apple-darwin windows=x86_64-pc-windows-msvc
work=$PWD/target/platforms
export CARGO_TARGET_DIR=$work PATH=$PWD/.venv-tools/bin:$PATH

if ! command -v qemu-aarch64 > /dev/null || ! command -v aarch64-linux-gnu-gcc > /dev/null; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    $as_root apt-get install -qqy --no-install-recommends \
        gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user > /dev/null
fi
pip install --quiet --disable-pip-version-check ziglang==0.17.1

rustup target add $arm $mac $windows

CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L /usr/aarch64-linux-gnu" \
    cargo test --locked --quiet --release --package setwise-core --target $arm
maturin build --locked --release --zig --compatibility pypi --target $mac --out "$work/wheels"
cargo check --locked --quiet --all-targets --target $windows
