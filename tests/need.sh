#!/bin/sh
# Gets a program that the checks need, if it is missing: `need.sh browser`, `firefox`, `spreadsheet`, `proxy` or `node`.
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
firefox)
    # Its tests skip without it, so a failure here stops nothing.
    if ! has firefox && ! has firefox-esr && has apt-get; then install_packages firefox-esr || true; fi
    if has geckodriver || [ -x .venv/gecko/bin/geckodriver ]; then exit 0; fi
    if has micromamba; then
        echo "Installing geckodriver from conda-forge into .venv/gecko." >&2
        micromamba create -q -y -p "$PWD/.venv/gecko" -c conda-forge geckodriver || true
    elif has brew; then
        echo "Installing geckodriver with Homebrew." >&2
        brew install geckodriver || true
    else echo "The Firefox tests will skip. To run them, put geckodriver on the PATH." >&2
    fi
    ;;
spreadsheet)
    # Its test skips without it, so a failure here stops nothing.
    if ! has soffice && has apt-get; then install_packages libreoffice-calc-nogui || true; fi
    ;;
proxy)
    # Its test skips without it, so a failure here stops nothing.
    if ! has nginx && [ ! -x /usr/sbin/nginx ] && has apt-get; then install_packages nginx-light || true; fi
    ;;
node)
    if has npm; then exit 0; fi
    if has apt-get; then install_packages npm
    elif has brew; then brew install node
    else echo "The JavaScript linter and the accessibility test need Node.js and npm. Please install them." >&2; exit 1
    fi
    ;;
esac
