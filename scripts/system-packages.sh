#!/usr/bin/env bash
# Installs what the simulator needs from the system's package manager: Mesa's EGL and the furniture.
set -euo pipefail

wanted=(libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri libopengl0)
[ -n "${COW_NAV_FURNITURE:-}" ] || wanted+=(sweethome3d-furniture)
"${PYTHON:-python3}" -c 'import ensurepip' 2>/dev/null || wanted+=(python3-venv)

if ! command -v apt-get >/dev/null; then
  echo "This is not Debian or Ubuntu. The simulator needs your system's match for: ${wanted[*]}" >&2
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  dpkg-query -W -f='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
done
[ ${#missing[@]} -gt 0 ] || exit 0

as_root=()
[ "$(id -u)" = 0 ] || as_root=(sudo)
echo "About to run: ${as_root[*]} apt-get install ${missing[*]}"
"${as_root[@]}" apt-get update
"${as_root[@]}" apt-get install --yes --no-install-recommends "${missing[@]}"
