#!/usr/bin/env bash
# Proves the set-up on minimal Debian 12 systems, which debootstrap makes in DIR, as an ordinary user with sudo.
# Usage, as root: tests/fresh_debian.sh DIR GIT_URL [STAGE...]
#   readme     clones, and runs the README's two commands
#   packages   builds the Debian packages in that clone, and uses them on a second system
#   fetch      builds a project that gets the SDK by FetchContent, on a third
# It compiles everything from nothing, so all three take about 40 minutes on two cores.
# shellcheck disable=SC2016  # The commands expand inside the system.
set -euo pipefail

if (($# < 2 || EUID != 0)); then
  sed -n 's/^# \{0,1\}//; 2,7p' "$0" >&2
  exit 2
fi
mkdir -p "$1"
systems=$(realpath "$1")
url=$2
stages=("${@:3}")
if ((${#stages[@]} == 0)); then stages=(readme packages fetch); fi

# Usage: inside SYSTEM USER COMMANDS
# Its mounts and processes end with it.
inside() {
  unshare --mount --pid --fork bash -ec '
    mount --bind "$1" "$1"
    mount -t proc proc "$1/proc"
    mount -t sysfs -o ro sysfs "$1/sys"
    mount --rbind /dev "$1/dev"
    mount -t tmpfs tmpfs "$1/dev/shm"
    env -i "$(command -v chroot)" "$1" /bin/su --login "$2" --command "$3"
  ' - "$systems/$1" "$2" "set -eux; url=${url@Q}; export NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt; $3"
}

# Usage: make_system NAME
make_system() {
  if [[ ! -d $systems/base ]]; then
    debootstrap --variant=minbase --include=ca-certificates,git,sudo bookworm "$systems/unfinished"
    # It reaches the network as this machine does.
    cp /etc/hosts /etc/resolv.conf "$systems/unfinished/etc/"
    cp -R /usr/local/share/ca-certificates/. "$systems/unfinished/usr/local/share/ca-certificates/"
    inside unfinished root 'update-ca-certificates
      useradd --create-home --shell /bin/bash animator
      echo "animator ALL=(ALL) NOPASSWD: ALL" >/etc/sudoers.d/animator'
    mv "$systems/unfinished" "$systems/base"
  fi
  if [[ ! -d $systems/$1 ]]; then cp -a "$systems/base" "$systems/$1"; fi
  inside "$1" animator 'if [[ -d keyreel ]]; then git -C keyreel pull; else git clone "$url" keyreel; fi'
}

readme() {
  make_system readme
  inside readme animator 'cd keyreel
    time deploy/quickstart.sh
    deploy/quickstart.sh --stop
    time tests/run.sh'
}

packages() {
  make_system readme
  inside readme animator 'keyreel/deploy/make-deb.sh
    keyreel/build/bin/keyreel-mannequin walk.keyreel'
  rm -rf "$systems/packages"
  make_system packages
  cp "$systems"/readme/home/animator/{walk.keyreel,keyreel/build/*.deb} "$systems/packages/tmp/"
  # The programs come first, since the SDK's packages could hide a library that they lack.
  inside packages animator 'sudo apt-get update
    install() { sudo DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "$@"; }
    install /tmp/keyreel_*.deb /tmp/keyreel-server_*.deb
    keyreel-server --data data --listen 127.0.0.1:0 --http 127.0.0.1:0 >announcements &
    for _ in {1..600}; do grep -q "^listening on" announcements && break; sleep 0.1; done
    KEYREEL_SERVER=$(sed -n "s/^listening on //p" announcements)
    export KEYREEL_SERVER=${KEYREEL_SERVER:?}
    keyreel convert /tmp/walk.keyreel -o walk.fbx
    keyreel upload walk.fbx --name hero/walk
    keyreel get hero/walk -o walk.glb
    keyreel get "$(keyreel register walk.glb)" -o preview.bvh
    grep -q "JOINT Head" preview.bvh
    keyreel ls --type mesh | grep hero/meshes

    install /tmp/keyreel-editor_*.deb xvfb xauth man-db
    xvfb-run --auto-servernum keyreel-editor hero/walk --screenshot editor.png
    test -s editor.png
    man keyreel-upload | grep -- --name

    install /tmp/libkeyreel-dev_*.deb cmake g++ make
    cp -R keyreel/examples/wave .
    cmake -S wave -B wave/build
    cmake --build wave/build
    wave/build/wave | grep "@1 has the arm at 110 160 110 degrees"'
}

fetch() {
  make_system fetch
  inside fetch animator 'keyreel/deploy/install-packages.sh keyreel/deploy/packages-sdk.txt
    cp -R keyreel/tests/package/fetched .
    cmake -S fetched -B fetched/build -G Ninja -DKEYREEL_URL="$url" -DKEYREEL_COMMIT="$(git -C keyreel rev-parse HEAD)"
    time cmake --build fetched/build
    test -x fetched/build/wave
    fetched/build/game keyreel/tests/release/1.0/files/walk.keyreel | grep "Hips at 0.9 m"'
}

for stage in "${stages[@]}"; do
  case $stage in
    readme) readme ;;
    packages) packages ;;
    fetch) fetch ;;
    *)
      echo "error: $stage is not one of readme, packages and fetch." >&2
      exit 2
      ;;
  esac
  echo "== $stage passed"
done
