#!/bin/sh
# Install what Qt, OpenGL and Xvfb need on Debian and Ubuntu, or print the line that does.
set -eu

[ "$(uname)" = Linux ] || exit 0
if ! command -v dpkg-query >/dev/null; then
    command -v Xvfb >/dev/null || echo "Install Xvfb, Mesa's OpenGL and EGL, and Qt's xcb libraries with your package manager."
    exit 0
fi

missing=""
for package in xvfb xauth libgl1 libegl1 libgl1-mesa-dri libglib2.0-0 libdbus-1-3 libfontconfig1 \
    fonts-dejavu-core libx11-xcb1 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 \
    libxcb-image0 libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-xkb1; do
    # Newer releases add t64 to some names.
    dpkg-query --show --showformat '${db:Status-Status}\n' "$package" "${package}t64" 2>/dev/null |
        grep -qx installed || missing="$missing $package"
done
"${PYTHON:-python3}" -c "import ensurepip" 2>/dev/null || missing="$missing python3-venv"
[ -n "$missing" ] || exit 0

install="apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends$missing"
if [ "$(id -u)" = 0 ]; then
    sh -c "$install"
elif sudo -n true 2>/dev/null; then
    sudo sh -c "$install"
else
    echo "Some system packages are missing. Run this line, then try again:"
    echo "  sudo apt-get update && sudo apt-get install -y --no-install-recommends$missing"
    exit 1
fi
