#!/usr/bin/env bats
# rcec check: what a build may write, the ignored files that it gets, and artifacts beside the project.
# shellcheck disable=SC2016,SC2030,SC2031
load check

# use_new_home: give the caller a home with a tool and a package store. The locale stays cached.
use_new_home() {
  export XDG_CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache} HOME=$BATS_TEST_TMPDIR/home
  mkdir -p "$HOME/.local/bin" "$HOME/.m2"
  echo original >"$HOME/.local/bin/tool"
}

list_tree() { find "$1" -printf '%p %T@ %m %s\n' | sort; }

check_without_namespaces() {
  bwrap --unshare-user --disable-userns --dev-bind / / "$RCEC" check --json --repeat 1 "$@" --artifacts out -- sh build.sh \
    >"$BATS_TEST_TMPDIR/record.json"
}

@test "a write into the home reaches neither the real one nor the next build" {
  need_all_inputs
  use_new_home
  project <<'EOF'
grep -qx original ~/.local/bin/tool; cp build.sh ~/.local/bin/tool; cmp build.sh ~/.local/bin/tool
[ -e ~/.m2/cached ] || uname -n >~/.m2/cached; cp ~/.m2/cached out/a
EOF
  before=$(list_tree "$HOME")
  run -1 check
  same "$(outcome)" "unreproducible hostname"
  run -1 check --free home
  same "$(list_tree "$HOME")" "$before"
}

@test "a write anywhere else succeeds and is discarded, unless --writable names it" {
  need_all_inputs
  mkdir ../prefix && echo original >../prefix/file
  export PREFIX=$BATS_TEST_TMPDIR/prefix
  project <<<'echo line >>"$PREFIX/file"; mkdir "$PREFIX/new" || :; chmod 600 "$PREFIX/file"; head -n 2 "$PREFIX/file" >out/a; ! touch /dev/rcec-test'
  before=$(list_tree "$PREFIX")
  run -0 check
  same "$(list_tree "$PREFIX")" "$before"
  echo '{"writable": "../prefix"}' >rcec.json
  check || true
  [ -d ../prefix/new ]
  run -2 check --writable ../missing
  contains "$output" "cannot use '../missing' for --writable"
}

@test "without namespaces, a write outside the copy is denied" {
  need_namespaces
  use_new_home
  project <<<'echo fixed >out/a; mv out/a "$TMPDIR/a"; mv "$TMPDIR/a" out/a; cp build.sh ~/.local/bin/tool'
  run -3 check_without_namespaces
  same "$(cat "$HOME/.local/bin/tool") $(record .failure.denies_outside_writes)" "original true"
  contains "$(record .failure.log_tail)" "bin/tool': Permission denied"
  run -2 check_without_namespaces --writable "$HOME/.local"
  cmp build.sh "$HOME/.local/bin/tool"
}

@test "a file that another program changes during the check is not called an old output" {
  need_all_inputs
  echo state >../status
  project <<<"cat '$BATS_TEST_TMPDIR/status' >/dev/null; sleep 0.2; echo fixed >out/a"
  export STATUS=$BATS_TEST_TMPDIR/status
  (while [ -e ../status ] && touch -c ../status; do sleep 0.05; done) 3>&- &
  run check
  rm ../status
  same "$status $(outcome)" "0 reproducible"
}

@test "a hint to leave an input free comes from a rebuild that worked" {
  need_all_inputs
  project <<<"[ \"\$(uname -n)\" = '$(uname -n)' ]; [ \"\$HOME\" = '$HOME' ]; echo fixed >out/a"
  run -3 "$RCEC" check --artifacts out -- sh build.sh
  contains "$output" "A rebuild with --free hostname,home worked."
  run -0 check --free hostname,home
  project <<<'exit 1'
  run -3 "$RCEC" check --artifacts out -- sh build.sh
  lacks "$output" "--free"
}

@test "an ignored directory that the build needs is supplied, and one that it writes is not" {
  need_all_inputs
  need git
  mkdir -p node_modules/.bin node_modules/tool .idea
  echo 'mkdir -p node_modules/.cache; uname -n' >node_modules/tool/cli && chmod +x node_modules/tool/cli
  ln -s ../tool/cli node_modules/.bin/tool
  echo old >generated.h && touch .idea/state
  printf 'node_modules\ngenerated.h\n.idea\nout\n' >.gitignore
  project <<<'[ -e generated.h ] || PATH=$PWD/node_modules/.bin:$PATH tool >generated.h; cp generated.h out/a'
  commit first
  run -1 check
  same "$(outcome) $(record '.supplied | join(" ")')" "unreproducible hostname node_modules"
}

@test "an optional ignored file is supplied, also through a link and inside an output directory" {
  need_all_inputs
  need git
  mkdir build private && echo one >build/local.conf && echo two >private/settings && ln -s private/settings settings
  printf 'build\nprivate\nout\n' >.gitignore
  project <<<'mkdir -p build; for file in build/local.conf settings; do if [ -r $file ]; then cat $file; fi; done >out/a'
  commit first
  run -0 check --out ../report
  same "$(record '.supplied | join(" ")')" "build/local.conf private"
  same "$(subjects ../report/statement.json)" "$(sh build.sh && sha256sum out/a)"
}

@test "an old output is withdrawn again when the supplied generator writes it" {
  need_all_inputs
  need git
  echo 'uname -n' >generate.local && echo old >generated
  printf 'generate*\nout\n' >.gitignore
  project <<<'if [ ! -e generated ] && [ -e generate.local ]; then sh generate.local >generated; fi; cat generated >out/a || :'
  commit first
  run -1 check
  same "$(outcome) $(record '.supplied | join(" ")')" "unreproducible hostname generate.local"
}

@test "an ignored file that a glob finds is supplied, and other ignored files cost no build" {
  need_all_inputs
  need git make
  mkdir plugins && echo 'echo one' >plugins/a.sh && echo 'uname -n' >plugins/local.sh && touch tags
  printf 'local.sh\ntags\nout\n' >.gitignore
  printf 'out/a:\n\tcat $(sort $(wildcard plugins/*.sh)) | sh >$@\n' >Makefile
  project <<<'make -s'
  commit first
  run -1 check
  same "$(outcome) $(record '.supplied | join(" ")')" "unreproducible hostname plugins/local.sh"
  rm plugins/local.sh
  run -0 check
  same "$(record .builds)" 3
}

@test "an old output is not supplied to a generator that fails only with an input held" {
  need_all_inputs
  need git make
  use_new_home
  touch "$HOME/.genrc"
  printf 'out/a: gen.h\n\tcp $< $@\ngen.h:\n\tcat ~/.genrc && date +%%s%%N >$@\n' >Makefile
  printf 'gen.h\nout\n' >.gitignore
  project <<<'make -s'
  commit first && sh build.sh
  run -3 check
  same "$(record '[.supplied[]?, .failure.works_if_free[]] | join(" ")')" home
}

@test "the project's git hooks and filters write nothing to the machine" {
  need_all_inputs
  need git
  project <<<'echo fixed >out/a'
  echo '* filter=marking' >.gitattributes
  commit first
  git config filter.marking.clean "touch '$BATS_TEST_TMPDIR/marker'; cat"
  printf '#!/bin/sh\ntouch "%s/marker"\n' "$BATS_TEST_TMPDIR" | install /dev/stdin .git/hooks/post-index-change
  run -0 check
  [ ! -e "$BATS_TEST_TMPDIR/marker" ]
}

@test "a link inside a linked directory of artifacts is followed too" {
  need_all_inputs
  project <<<'mkdir dist; pwd >real; ln -s ../real dist/app; ln -s ../dist out/dist'
  run -1 check --out ../report
  same "$(record '[.causes[].artifacts[]] | unique | join(" ")')" real
}

@test "an artifact that links into .git is inconclusive, since its target is not compared" {
  need_all_inputs
  need git
  project <<<'pwd >.git/result; ln -s ../.git/result out/a'
  commit first
  run -2 --separate-stderr "$RCEC" check --json --repeat 1 --artifacts out/a -- sh build.sh
  same "$(jq -c '[.doubts[] | [.kind, .files]]' <<<"$output")" '[["link",["out/a"]]]'
}

@test "hard links among the sources stay links" {
  need_all_inputs
  echo text >a && ln a b
  project <<<'stat -c %h a b >out/a'
  run -0 check --out ../report
  same "$(subjects ../report/statement.json)" "$(sh build.sh && sha256sum out/a)"
}

@test "a Debian package is built beside the project, with its upstream tarball" {
  need_all_inputs
  need dpkg-buildpackage make
  mkdir -p demo-1/debian/source && cd demo-1 && echo text >file
  tar -czf ../demo_1.orig.tar.gz -C .. demo-1/file
  echo '3.0 (quilt)' >debian/source/format
  printf 'demo (1-1) unstable; urgency=low\n\n  * First.\n\n -- Test <test@example.org>  Wed, 01 Jan 2025 00:00:00 +0000\n' >debian/changelog
  printf 'Source: demo\nMaintainer: Test <test@example.org>\nRules-Requires-Root: no\n\nPackage: demo\nArchitecture: all\nDescription: demo\n' >debian/control
  printf '#!/usr/bin/make -f\nclean:\nbuild:\nbinary:\n\tinstall -D -m 644 file debian/tmp/file\n\tinstall -d debian/tmp debian/tmp/DEBIAN\n\tdpkg-gencontrol\n\tdpkg-deb --root-owner-group -b debian/tmp ..\n' >debian/rules
  chmod +x debian/rules
  run -0 "$RCEC" check --repeat 1 --out ../../report --artifacts '../*.deb' -- dpkg-buildpackage -d -us -uc
  contains "$output" "Not tested: a path with a non-ASCII character. dpkg-buildflags"
  same "$(ls ..)" $'demo-1\ndemo_1.orig.tar.gz'
  dpkg-buildpackage -d -us -uc >/dev/null 2>&1
  same "$(subjects ../../report/statement.json)" "$(sha256sum ../*.deb)"
}

@test "--modes compares the modes of files and directories" {
  need_all_inputs
  project <<<'chmod 755 out; install -m 644 build.sh out/file; mkdir out/directory'
  run -0 check
  run -1 check --modes
  same "$(outcome) $(record '.causes[0].roots[] | [.path[0], .kind, .a, .b] | join(" ")')" \
    "unreproducible umask out/directory mode 0755 0775"
  echo 'chmod 755 out/directory' >>build.sh
  run -0 check --modes --out ../report
  same "$(subjects ../report/statement.json | cut -d' ' -f3)" out/file
}
