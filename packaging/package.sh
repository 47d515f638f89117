#!/bin/sh
# Builds the relocatable archive or the Debian package in build-package/, and prints its path.
# Usage: package.sh archive|deb [MESON_OPTION]...
set -eu
umask 022
cd "$(dirname "$(readlink -f "$0")")/.."

# Inside the source tree, so that the file names in assertions are relative to it.
build=$PWD/build-package
stage=$build/stage

# Builds with the given meson options, installs into $stage, and sets `version` and `cuda_major`.
build_and_stage() {
    reconfigure_flag=
    [ ! -f "$build/build.ninja" ] || reconfigure_flag=--reconfigure
    meson setup $reconfigure_flag "$build" -Dredistributable=true "$@"
    meson compile -C "$build"
    version=$("$build/warpstep" --version | cut -d' ' -f2)
    cuda_major=$(sed -n 's/^#define WARPSTEP_CUDA_MAJOR "\(.*\)"/\1/p' "$build/warpstep_layout.h")
    [ -z "$cuda_major" ] || ninja -C "$build" validate/calibrate/warpstep-calibrate
    rm -rf "$stage"
    meson install -C "$build" --destdir "$stage" --no-rebuild --quiet
    find "$stage" -type f \( -name '*.so*' -o -name warpstep-calibrate -o -path '*/bin/*' \) \
        -exec strip --strip-unneeded {} +
    [ -n "$(find "$stage" -name libwarpstep-paths.so)" ] ||
        echo "package.sh: without a full CUDA Toolkit here, this build cannot capture"
} >&2

# The licences of the statically linked libraries require their notices to be distributed.
add_licences() {
    mkdir "$1"
    for library in libcsv libjansson liblzma libsqlite3 libyaml libzstd; do
        cp "/usr/share/doc/$library-dev/copyright" "$1/$library"
    done
    cp /usr/share/common-licenses/LGPL-2.1 "$1" # libcsv's notice only names it
}

build_archive() {
    build_and_stage --prefix=/ --libdir=lib -Dstatic_libraries=true "$@"
    add_licences "$stage/share/doc/warpstep/licences"
    packaging/check-portable.sh "$stage" "$PWD/"
    name=warpstep-$version-$(uname -m)${cuda_major:+-cuda$cuda_major}
    tar -cJf "$build/$name.tar.xz" -C "$build" --transform "s,^stage,$name,S" --sort=name \
        --owner=0 --group=0 --numeric-owner --mode=go-w,a+rX stage
    echo "$build/$name.tar.xz"
}

# NVIDIA's libraries are loaded at run time, so they are not package dependencies.
list_dependencies() {
    mkdir -p "$build/debian"
    : >"$build/debian/control"
    (cd "$build" && dpkg-shlibdeps -O "$stage/usr/bin/warpstep" "$stage"/usr/lib/*/libwarpstep.so) |
        sed -n 's/^shlibs:Depends=//p' | grep .
}

build_deb() {
    architecture=$(dpkg --print-architecture)
    build_and_stage --prefix=/usr --libdir="lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)" \
        -Dstatic_libraries=false "$@"
    gzip -9n "$stage/usr/share/man/man1/warpstep.1"
    mkdir "$stage/DEBIAN"
    depends=$(list_dependencies)
    cat >"$stage/DEBIAN/control" <<END
Package: warpstep
Version: $version
Architecture: $architecture
Maintainer: The warpstep authors
Installed-Size: $(du -sk "$stage/usr" | cut -f1)
Depends: $depends
Section: devel
Priority: optional
Description: replay a CUDA program on a card that you do not have
 A cycle-approximate GPU simulator, with its cards, example traces and C library.
 Replay needs no GPU. Capture needs an NVIDIA GPU and a CUDA Toolkit${cuda_major:+ $cuda_major}.
END
    echo 'activate-noawait ldconfig' >"$stage/DEBIAN/triggers"
    (cd "$stage" && find usr -type f -exec md5sum {} + | sort -k2 >DEBIAN/md5sums)
    file=$build/warpstep_${version}_$architecture.deb
    dpkg-deb --root-owner-group -Zxz --build "$stage" "$file" >&2
    echo "$file"
}

case ${1-} in
archive | deb)
    kind=$1
    shift
    "build_$kind" "$@"
    ;;
*)
    echo "Usage: packaging/package.sh archive|deb [MESON_OPTION]..." >&2
    exit 2
    ;;
esac
