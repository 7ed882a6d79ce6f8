#!/usr/bin/env bats
# The source archive and the package that `make deb` has written, and other compilers.
load ../check

BUILT=${RCEC%/*}

unpack() { tar -xf "$BUILT"/rcec-*.tar.gz --strip-components=1; }

@test "the source archive holds what git tracks, and gives itself again" {
  same "$(tar -tf "$BUILT"/rcec-*.tar.gz | grep -v '/$' | cut -d/ -f2- | sort)" \
    "$(git -C "$ROOT" ls-files --cached --others --exclude-standard | sort)"
  (umask 077 && unpack && MAKEFLAGS='' make dist)
  cmp build/rcec-*.tar.gz "$BUILT"/rcec-*.tar.gz
}

@test "lintian finds no error and no warning" {
  run -0 lintian --fail-on error,warning "$BUILT"/rcec_*.deb
}

@test "the package is reproducible" {
  need_all_inputs
  unpack
  run -0 "$RCEC" check --artifacts 'build/*.deb' -- make deb
}

@test "clang 19 builds it without a warning, in a checkout with an odd name" {
  mkdir -- $'-a b\'c"$(false)\n\xff' && cd ./-*
  unpack
  MAKEFLAGS='' make -k -j"$(nproc)" CC=clang-19 CFLAGS='-O2 -Werror'
  run -0 build/rcec run --only gcc-O2-g --out run
  same "$(verdicts run gcc-O2-g)" "identical differs identical identical"
}

# Only the C library's headers are those of AArch64; the others are the same on both.
@test "the code for AArch64 compiles without a warning" {
  unpack
  MAKEFLAGS='' make -k -j"$(nproc)" objects CC='clang-19 --target=aarch64-linux-gnu' CFLAGS=-Werror \
    CPPFLAGS="-isystem /usr/aarch64-linux-gnu/include -idirafter /usr/include/$(uname -m)-linux-gnu"
}
