#!/usr/bin/env bats
# rcec import: a compile_commands.json becomes a corpus whose builds are those of the project.
# shellcheck disable=SC2016
load common

import() { "$RCEC" import --out imported "$@"; }
measure() { "$RCEC" run --configs imported/configs --corpora imported/corpora --out run "$@"; }
measure_once() { measure --no-trace --repeat 1 "$@"; }
get_arguments() { jq -r '.arguments | join("|")' imported/corpora/*/"$1"/rcec-program.json; }
list_programs() { jq -r '.programs | keys | join(" ")' imported/corpora/*/manifest.json; }
list_files() { jq -r --arg name "$1" '.programs[$name] | keys - ["rcec-program.json"] | join(" ")' imported/corpora/*/manifest.json; }

# get_hash CONFIGURATION PROGRAM PAIR: print the SHA-256 of the first output of a cell's first build.
get_hash() {
  jq -r '.cells[] | select([.configuration, .program, .pair] == $ARGS.positional).outputs[0].a.sha256' \
    run/run.json --args "$@"
}

# add_entry DIRECTORY FILE COMMAND: append an entry to app/compile_commands.json.
add_entry() {
  mkdir -p app
  jq -n --arg directory "$1" --arg file "$2" --arg command "$3" '{$directory, $file, $command}' >>entries
  jq -s . entries >app/compile_commands.json
}

create_source() { mkdir -p "$(dirname "$1")" && printf '%s\n' "${@:2}" >"$1"; }

@test "the programs give the objects of plain builds, under each compiler, once the project is gone" {
  need gcc g++ clang clang++
  create_source app/src/main.c '#include "version.h"' '#include <util.h>' 'const char *text = TEXT;' \
    'int get(void) { return VERSION + UTIL; }'
  create_source app/src/shape.cpp 'template <int N> int area() { return N; }' 'int four = area<4>();'
  create_source app/src/as_cpp.c 'namespace only_cpp { int one = 1; }'
  create_source app/.include/util.h '#ifdef __clang__' '#include "clang.h"' '#else' '#define UTIL 2' '#endif'
  create_source app/.include/clang.h '#define UTIL 3'
  create_source app/.include/unused.h '#error'
  create_source app/out/generated/version.h '#define VERSION 7'
  mkdir app/out/obj
  local main=(-O1 -Igenerated -I ../.include '-DTEXT="$a b"' -c ../src/main.c)
  add_entry out ../src/main.c "gcc ${main[*]@Q} -MD -MT main.o -MF obj/main.d -o obj/main.o"
  add_entry "$PWD/app/out" "$PWD/app/src/main.c" "gcc ${main[*]@Q} -fPIC -O0 -Wp,-MMD,pic.d -oobj/pic.o"
  add_entry out ../src/shape.cpp "g++ -std=c++17 -c ../src/shape.cpp"
  add_entry out ../src/as_cpp.c "g++ -c ../src/as_cpp.c -o ../as_cpp.o"
  add_entry out ../src/as_cpp.c "g++ -c ../src/as_cpp.c -o ../as_cpp.o"
  local before pair
  before=$(find app | sort)
  run -0 import app --compiler gcc --compiler clang
  same "$(find app | sort)" "$before"
  same "$(ls -A imported)" $'configs\ncorpora'
  contains "$output" "imported/corpora/app: 4 programs, for gcc, clang"
  same "$(list_programs)" "src_as_cpp.c src_main.c src_main.c-2 src_shape.cpp"
  same "$(list_files src_main.c)" ".include/clang.h .include/util.h out/generated/version.h src/main.c"
  valid toolchain imported/configs/app.json
  valid program imported/corpora/app/src_main.c/rcec-program.json
  mv app plain
  find imported -type d -empty -delete
  run -0 measure_once
  valid run run/run.json
  for pair in gcc:g++ clang:clang++; do
    (cd plain/out && "${pair%:*}" "${main[@]}" -o main.o && "${pair%:*}" "${main[@]}" -fPIC -O0 -o pic.o &&
      "${pair#*:}" -w -std=c++17 -c ../src/shape.cpp && "${pair#*:}" -w -c ../src/as_cpp.c)
    same "$(for program in main.c main.c-2 shape.cpp as_cpp.c; do get_hash "app-${pair%:*}" "src_$program" same-dir; done)" \
      "$(cd plain/out && sha256sum main.o pic.o shape.o as_cpp.o | cut -c1-64)"
    same "$(verdicts run "app-${pair%:*}")" "identical identical identical identical"
  done
  same "$(jq -c '[.cells[].outputs[].path] | unique' run/run.json)" \
    '["out/as_cpp.o","out/obj/main.o","out/obj/pic.o","out/shape.o"]'
}

@test "an absolute path moves with the build, is traced, and has a replay that gives its verdict" {
  need gcc
  need_namespaces
  need_ptrace
  create_source app/src/a.c 'const char *file = __FILE__, *other = OTHER;'
  mkdir app/build
  add_entry "$PWD/app/build" "$PWD/app/src/a.c" "gcc -DOTHER='\"$PWD/app2\"' -o obj/a.o -c $PWD/app/src/a.c"
  import app/compile_commands.json
  same "$(get_arguments src_a.c)" "-DOTHER=\"$PWD/app2\"|-x|c|\$BUILD/src/a.c|-c|-o|obj/a.o"
  sed -i "s|$PWD/app2|x|" imported/corpora/app/src_a.c/rcec-program.json
  "$RCEC" declare imported/corpora/app
  jq '.configurations[0].flag_sets = [{name: "set", flags: ["-Dfile=named_by_flag_set"]}]' imported/configs/app.json >edited
  mv edited imported/configs/app.json
  run -0 measure --repeat 1
  same "$(verdicts run app-gcc-set)" "identical differs identical identical"
  same "$(jq -c '[.cells[].causes[] | [.input, .status]]' run/run.json)" '[["build-path","confirmed"]]'
  replay() {
    /usr/bin/python3 -c 'import html, re, sys
print(html.unescape(re.search(f"<h2>{sys.argv[1]}<.*?<code>(work=.*?)</code>", sys.stdin.read(), re.S)[1]))' \
      "app-gcc-set, $1" <run/report.html | sed 's/sleep 2/true/' | (cd imported && PATH=$(dirname "$RCEC"):$PATH sh)
  }
  run -1 replay two-dirs
  run -0 replay remapped
  contains "$output" "are identical"
  grep -q named_by_flag_set "$TMPDIR"/tmp.*/a/build/obj/a.o
}

@test "shards of an import merge, and a changed flag is a change of the sources" {
  need gcc g++
  create_source app/a.c 'int a = VALUE;'
  create_source app/b.cc 'int b;'
  add_entry . a.c "gcc -DVALUE=1 -c a.c"
  add_entry . b.cc "g++ -c b.cc"
  run -0 import app
  same "$(cd imported && echo */*)" "configs/app-g++.json configs/app-gcc.json corpora/app-g++ corpora/app-gcc"
  measure_once --shard 1/2 --out one
  measure_once --shard 2/2 --out two
  "$RCEC" merge one two --out whole
  same "$(jq -c '[.configurations[].name, (.program_settings[][].arguments[0])]' whole/run.json)" \
    '["app-g++","app-gcc","-x","-DVALUE=1"]'
  sed -i 's/VALUE=1/VALUE=2/' imported/corpora/app-gcc/a.c/rcec-program.json
  run -2 measure_once
  contains "$output" "a.c/rcec-program.json has changed"
}

@test "arguments, response files, launchers, a BOM and CRLF all give the plain command" {
  need gcc ccache
  create_source app/a.c '#include "a b$#.h"' 'int a = A + B;'
  create_source 'app/odd dir/a b$#.h' ''
  printf '\xef\xbb\xbf-DA=1\r\n"-Iodd dir" @inner.rsp\r\n' >app/outer.rsp
  printf '%s\r\n' '-D B=2' '@empty.rsp -MF a.d -MMD' >app/inner.rsp
  touch app/empty.rsp
  mkdir masquerade
  ln -s "$(command -v ccache)" masquerade/gcc
  local prefix
  for prefix in gcc 'ccache gcc' 'env CCACHE_DIR=/x /usr/bin/ccache distcc gcc' ../masquerade/gcc; do
    rm -rf imported
    jq -n --arg prefix "$prefix" '[{directory: ".", file: "a.c", command: "ignored", output: "a.o",
      arguments: (($prefix / " ") + ["@outer.rsp", "-c", "a.c", "-o", "a.o"])}]' |
      sed '1s/^/\xef\xbb\xbf/; s/$/\r/' >app/compile_commands.json
    ln -sf app/compile_commands.json .
    import .
    same "$(get_arguments a.c)" "-DA=1|-Iodd dir|-D|B=2|-x|c|a.c|-c|-o|a.o"
    same "$(list_files a.c)" 'a.c odd dir/a b$#.h'
    same "$(jq -r .tool imported/configs/app.json)" gcc
  done
}

@test "a cache under the compiler's name does not hide a difference" {
  need gcc ccache
  mkdir masquerade
  ln -s "$(command -v ccache)" masquerade/gcc
  create_source app/a.c 'int a;'
  add_entry . a.c "gcc -flto -c a.c"
  export PATH=$PWD/masquerade:$PATH
  import app
  jq --arg cache "$PWD/cache" '.environment.CCACHE_DIR = $cache' imported/configs/app.json >edited
  mv edited imported/configs/app.json
  run -0 measure_once
  same "$(verdicts run app-gcc)" "differs differs differs differs"
}

@test "files that are reached by macros, options, links, .. and other conditions are copied" {
  need gcc
  create_source top/app/a.c '#include COMPUTED' '#include "../common/up.h"' '#include "empty/../linked.h"' \
    '#ifdef DEBUG' '#include <debug.h>' '#endif' '#if __has_include("probed.h")' '#endif' \
    '__asm__(".incbin \"blob.bin\"");' '#include <stddef.h>'
  touch top/app/{computed.h,forced.h,probed.h,blob.bin,unused.h,target}
  create_source top/common/up.h ''
  create_source elsewhere/include/debug.h ''
  create_source top/app/extra.specs ''
  mkdir top/app/empty
  ln -s target top/app/linked.h
  add_entry ../top/app a.c "gcc -DCOMPUTED='\"computed.h\"' -include forced.h -specs=extra.specs -I$PWD/elsewhere/include a.c other.c x.o -o prog"
  import app --name app
  same "$(list_files top_app_a.c)" "elsewhere/include/debug.h $(echo top/app/{a.c,blob.bin,computed.h,extra.specs,forced.h,linked.h,probed.h}) top/common/up.h"
  rm -r top elsewhere
  jq '.configurations[0].flag_sets = [{name: "debug", flags: ["-DDEBUG"]}]' imported/configs/app.json >edited
  mv edited imported/configs/app.json
  run -0 measure_once
  same "$(verdicts run app-gcc-debug)" "identical identical identical identical"
}

@test "a unit that includes a file of the project by its absolute path gets a warning" {
  need gcc
  create_source app/part.c 'int part;'
  create_source app/unity.c "#include \"$PWD/app/part.c\""
  add_entry . unity.c "gcc -c unity.c"
  run -0 import app
  contains "$output" "warning: $PWD/app/unity.c: it names $PWD/app/part.c by its absolute path"
}

@test "each unit that cannot be imported is named, and nothing is written without --keep-going" {
  need gcc
  local name
  for name in good shell variable launcher loop lost unnamed option quote listed; do create_source "app/$name.c" 'int a;'; done
  create_source app/generated.c '#include "config.h"'
  echo @loop.rsp >app/loop.rsp
  add_entry . good.c "gcc -c good.c"
  add_entry . generated.c "gcc -c generated.c"
  add_entry . shell.c "cd . && gcc -c shell.c"
  add_entry . variable.c "CPATH=x gcc -c variable.c"
  add_entry . launcher.c "tools/wrap gcc -c launcher.c"
  add_entry . loop.c "gcc @loop.rsp -c loop.c"
  add_entry . lost.c "gcc @lost.rsp -c lost.c"
  add_entry . unnamed.c "gcc -c good.c"
  add_entry . option.c "gcc -fno-such-option -c option.c"
  add_entry . quote.c "gcc -c 'quote.c"
  add_entry . empty.c ""
  add_entry gone gone.c "gcc -c gone.c"
  add_entry . solver.f90 "gfortran -c solver.f90"
  add_entry . listed.c "gcc -E listed.c"
  run -2 import app
  [[ ! -e imported ]]
  contains "$output" "generated.c: gcc cannot preprocess it: generated.c:1:10: fatal error: config.h: No such file"
  contains "$output" 'shell.c: "command" has the shell operator &&'
  contains "$output" "variable.c: the command has the unknown variable CPATH"
  contains "$output" "launcher.c: the command has the unknown launcher wrap"
  contains "$output" "loop.c: more than 100 response files; does loop.rsp include itself?"
  contains "$output" "lost.c: response file: cannot read $PWD/app/lost.rsp"
  contains "$output" "unnamed.c: no argument of the command names this file"
  contains "$output" "option.c: gcc cannot preprocess it:"
  contains "$output" 'quote.c: cannot split "command"'
  contains "$output" "empty.c: the command names no compiler"
  contains "$output" "gone.c: its directory $PWD/app/gone does not exist"
  contains "$output" "skipped: $PWD/app/solver.f90: its language is not"
  contains "$output" "skipped: $PWD/app/listed.c: its command has -E"
  contains "$output" "11 translation units could not be imported"
  run -0 import app --keep-going --drop '-fno-such-*' --drop wrap --drop CPATH --exclude '*/l?st.c'
  contains "$output" "Entries left out: 2 skipped, 7 failed"
  same "$(list_programs)" "good.c launcher.c option.c variable.c"
  run -2 import app --only '*/good.c'
  contains "$output" "imported/configs/app.json exists"
  run -0 import app --only '*/good.c' --name second
  contains "$output" "imported/corpora/second: 1 program"
}

@test "a bad database or option gets its cause" {
  assert_refused() {
    echo "$1" >compile_commands.json
    run -2 import . "${@:3}"
    contains "$output" "$2"
    [[ ! -e imported ]]
  }
  local entry='{"directory": ".", "file": "a.f", "command": "fc -c a.f"}'
  assert_refused '[' "compile_commands.json:2: not valid JSON"
  assert_refused '{}' "must be an array"
  assert_refused '[]' "must not be empty"
  assert_refused '[{"directory": "."}]' '[0]: the key "file" is missing'
  assert_refused '[{"directory": ".", "file": "a.c"}]' '[0]: the key "arguments" or "command" is missing'
  assert_refused '[{"directory": ".", "file": "a.c", "arguments": [1]}]' "[0].arguments[0]: must be a string"
  assert_refused "[$entry]" "has no translation unit to import"
  assert_refused "[$entry]" "--only 'a.f' matches no source; it is matched against whole paths such as $PWD/a.f" --only a.f
  assert_refused "[$entry]" "--compiler no-such-cc: there is no such executable" --compiler no-such-cc
  assert_refused "[$entry]" "--name '../a' must be" --name ../a
  assert_refused "$(jq -c '[range(10001) as $_ | .]' <<<"$entry")" "10001 entries to import, and the limit is 10000"
  truncate -s 257M compile_commands.json
  run -2 import .
  contains "$output" "larger than the limit of 256 MiB"
  run -2 "$RCEC" import .
  contains "$output" "import needs --out DIR"
  run -2 import missing.json
  contains "$output" "cannot read missing.json"
}

@test "a root moves with the build wherever an argument has it, or gets a warning" {
  need gcc
  create_source app/a.c 'const char *flags = F;'
  create_source app/b.c 'int b;'
  mkdir -p "app/sysroot$PWD/app"
  add_entry . a.c "gcc '-DF=\"-O2 -I$PWD/app/inc\"' -c a.c"
  add_entry . b.c "gcc -Wp,-I$PWD/app -DU=file://$PWD/app/x '-DT=\\n$PWD/app.' -DP=[$PWD/app] -Isysroot$PWD/app -DH=file://host$PWD/app -c b.c"
  run -0 import app
  same "$(get_arguments b.c)" \
    "-Wp,-I\$BUILD|-DU=file://\$BUILD/x|-DT=\\n\$BUILD.|-DP=[\$BUILD]|-Isysroot$PWD/app|-DH=file://host$PWD/app|-x|c|b.c|-c"
  same "$(grep -c ^warning <<<"$output")" 1
  contains "$output" "b.c: -DH=file://host$PWD/app contains $PWD/app, which will not move with the build"
  run -0 measure_once
  same "$(jq -r '.cells[] | select([.program, .pair] == ["a.c", "two-dirs"]).verdict' run/run.json)" differs
}

@test "dependency options are removed from -Wp, lists and -Xpreprocessor pairs" {
  need gcc
  create_source app/a.c '#include "a.h"'
  touch app/a.h
  add_entry . a.c "gcc -Wp,-MD,x.d,-MT,x.o,-DA,-MP -Wp,-MMD,c.d,-MP -Wp,-MF -Wp,z.d -Wp,-MFsub/y.d,-UB -c a.c"
  add_entry . a.c "gcc -Xpreprocessor -MD -Xpreprocessor y.d -Xpreprocessor -DA -c a.c"
  run -0 import app
  same "$(get_arguments a.c)" "-Wp,-DA|-Wp,-UB|-x|c|a.c|-c"
  same "$(get_arguments a.c-2)" "-Xpreprocessor|-DA|-x|c|a.c|-c"
  same "$(list_files a.c-2)" "a.c a.h"
  same "$(ls app)" $'a.c\na.h\ncompile_commands.json'
}

@test "the dependency scan modifies neither the project nor its copy" {
  need gcc
  need_namespaces
  create_source app/a.c 'int a;'
  create_source outside original
  create_source app/log original
  printf '#!/bin/sh\necho new >>%s\necho new >log && exec gcc "$@"\n' "$PWD/outside" >writer
  chmod +x writer
  add_entry . a.c "gcc -fdiagnostics-format=sarif-file -c a.c"
  add_entry . a.c "$PWD/writer -c a.c"
  run -0 import app
  same "$(cat outside app/log)" $'original\noriginal'
  same "$(ls app)" $'a.c\ncompile_commands.json\nlog'
  same "$(list_files a.c)" $'a.c\na.c'
}

@test "a unit without a dependency rule fails, unless it is plain assembler" {
  need gcc
  touch app.c app.s
  add_entry .. app.c "true -c app.c"
  add_entry .. app.s "gcc -c app.s"
  run -0 import app --keep-going
  contains "$output" "app.c: true wrote no dependency rule"
  same "$(list_programs)" app.s
}

@test "an option that may write outside the project gets a warning" {
  need gcc
  create_source app/a.c 'int a;'
  add_entry . a.c "gcc -Wa,-al=$PWD/a.lst -Wa,-al=$PWD/app/b.lst -isystem $PWD/sdk -Wp,-I$PWD/sdk -D P=$PWD/p -ffile-prefix-map=$PWD=/x -c a.c"
  run -0 import app
  same "$(grep -c ^warning <<<"$output")" 1
  contains "$output" "a.c: an option names $PWD/a.lst, outside the project"
}

@test "a directory as the output and a shell operator in a word fail the unit, but a quoted operator does not" {
  need gcc
  create_source app/a.c 'int a;'
  assert_refused() {
    rm -f entries
    add_entry . a.c "gcc -c a.c $1"
    run -2 import app
    contains "$output" "$2"
    [[ ! -e imported ]]
  }
  local directory
  for directory in . ./ .. "$PWD/app" missing/ missing/.. ''; do
    assert_refused "-o '$directory'" "its output '$directory' is a directory"
  done
  assert_refused '2>/dev/null' 'the shell operator >;'
  assert_refused '-o a.o; echo hi' 'the shell operator ;;'
  assert_refused '-DA="x"&&true' 'the shell operator &&;'
  assert_refused $'\necho hi' 'the shell operator newline;'
  assert_refused '-DA="$(date)"' 'the shell operator $(;'
  assert_refused '-DA=`date`' 'the shell operator `;'
  rm entries
  add_entry . a.c $'gcc -DA="1>2" -DB=\'$(a;\\\' -DC=1\\|2 -D \'D=&\' \\\n -c a.c\n'
  run -0 import app
  same "$(get_arguments a.c)" '-DA=1>2|-DB=$$(a;\|-DC=1|2|-D|D=&|-x|c|a.c|-c'
}
