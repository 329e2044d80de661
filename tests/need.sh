#!/bin/sh
# Gets a program that the checks need, if it is missing: `need.sh browser` or `need.sh node`.
set -eu

has() { command -v "$1" >/dev/null 2>&1; }

install_packages() {
    echo "Installing $* with apt, for the whole system. To avoid this, install them yourself first." >&2
    as_root=
    [ "$(id -u)" = 0 ] || as_root=sudo
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@"
}

case "$1" in
browser)
    # Without apt, Selenium fetches a browser and its driver by itself.
    if has chromedriver && { has chromium || has chromium-browser || has google-chrome; }; then exit 0; fi
    if has apt-get; then install_packages chromium chromium-driver; fi
    ;;
node)
    if has npm; then exit 0; fi
    if has apt-get; then install_packages npm
    elif has brew; then brew install node
    else echo "The JavaScript linter and the accessibility test need Node.js and npm. Please install them." >&2; exit 1
    fi
    ;;
esac
