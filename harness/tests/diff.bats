#!/usr/bin/env bats
load common
load diff

write_program() {
  cat >m.c <<'C'
#include <stdio.h>
static const char *names[] = {"alpha", HERE, "gamma", "delta"};
int table[4] = {1, 2, VALUE, 4};
__attribute__((noinline)) int scale(int x) { return x * FACTOR + 3; }
int main(int c, char **v) { puts(names[c]); puts(HERE); puts("last"); return scale(table[c]); }
C
}

@test "identical files exit 0, different ones 1, trouble 2" {
  echo one >a && cp a b && echo two >c && mkdir d
  run -0 "$RCEC" diff a b
  contains "$output" "are identical"
  run -1 "$RCEC" diff a c
  run -2 "$RCEC" diff a missing
  contains "$output" "cannot read missing: No such file"
  run -2 "$RCEC" diff d a
  contains "$output" "d is a directory and a is not"
  run -2 "$RCEC" diff a
  contains "$output" "two files or two directories"
}

@test "records follow the schema, and name neither operand" {
  need python3 jq
  "$ROOT/harness/tests/make-samples" samples
  "$RCEC" diff --json samples samples >same.json
  "$RCEC" diff --json samples/elf-object samples/zip-plain >directories.json || true
  for pair in samples/*; do "$RCEC" diff --json "$pair/a" "$pair/b" >"${pair##*/}.json" || true; done
  /usr/bin/python3 - "$ROOT/docs/schema/diff.schema.json" ./*.json <<'P'
import json, sys, jsonschema
for name in sys.argv[2:]:
    jsonschema.validate(json.load(open(name)), json.load(open(sys.argv[1])))
P
  lacks "$(cat ./*.json)" "samples/"
}

@test "a build directory in debug information is the only root, with its attribute" {
  need gcc jq
  write_program
  for flags in "-g" "-g -c" "-gdwarf-4" "-g -gz" "-g3"; do
    in_two_folders "cp ../m.c . && gcc -O2 $flags -DHERE='\"x\"' -DVALUE=3 -DFACTOR=7 m.c -o out"
    same "$(roots 1 2 | sed 's/_line_str/_str/')" "path|.debug_str|DW_AT_comp_dir|$A|$B"
  done
  run -1 "$RCEC" diff 1 2
  contains "$output" "Consequences: offsets and sizes"
  same "$("$RCEC" diff --json 1 2 | jq -r '.layout[] | select(.state == "root") | .name')" .debug_line_str
}

@test "a string index in a foreign object finds its attribute" {
  need clang jq
  for target in powerpc-linux-gnu i386-linux-gnu s390x-linux-gnu wasm32; do
    in_two_folders "echo 'int f(void) { return 1; }' >m.c && clang --target=$target -g -c m.c -o out"
    same "$(roots 1 2)" "path|.debug_str|DW_AT_comp_dir|$A|$B"
  done
}

@test "code that only follows a moved string is a consequence" {
  need gcc jq
  write_program
  for flags in "" "-s" "-no-pie -fno-pie"; do
    in_two_folders "gcc -O2 $flags -DHERE=\\\"\$PWD\\\" -DVALUE=3 -DFACTOR=7 ../m.c -o out"
    same "$(roots 1 2)" "path|.rodata||$A|$B"
  done
}

@test "a name that was stored as the tail of the build directory is no root, and a new name is" {
  need gcc jq
  echo 'int name = 1, NEW = 2; int main(void) { return name; }' >m.c
  in_two_folders "gcc -gdwarf-4 -DNEW=kept ../m.c -o out"
  same "$(roots 1 2)" "path|.debug_str|DW_AT_comp_dir|$A|$B"
  in_two_folders "gcc -gdwarf-4 -DNEW=\$(echo kept kept=0,fresh | cut -d' ' -f\$n) ../m.c -o out"
  contains "$(roots 1 2 | grep -F "|.debug_str|")" "|fresh"
}

@test "a path that grows into another section of an object is one root" {
  need gcc jq
  write_program
  in_two_folders "gcc -O2 -c -DHERE=\\\"/src/\$directory\\\" -DVALUE=3 -DFACTOR=7 ../m.c -o out"
  same "$(roots 1 2)" "path|.rodata.str1.1||/src/a|/src/${B##*/}"
  echo 'const char *all[] = {"brief", "a string that is long enough for another section", USED};' >m.c
  in_two_folders "gcc -O2 -c -DUSED=\"\$(cut -d, -f\$n ../m.c | grep -o '\".*\"')\" ../m.c -o out"
  contains "$(roots 1 2)" "|all|.rodata.str1.1+0"
}

@test "a change in code or data is not lost among consequences, and names its symbol" {
  need gcc jq
  write_program
  in_two_folders "gcc -O2 -DHERE=\\\"\$PWD\\\" -DVALUE=\$n -DFACTOR=\$((1000 + n)) ../m.c -o out"
  same "$(roots 1 2 | cut -d'|' -f1-3)" "path|.rodata|
code|.text|scale
unknown|.data|table"
}

@test "a call of another function shows in the relocations of an object" {
  need gcc jq
  in_two_folders "echo \"int g1(void), g2(void); int f(void) { return g\$n() + g1() * g2(); }\" >m.c && gcc -c m.c -o out"
  contains "$(roots 1 2)" "code|.rela.text|f|g1"
}

@test "another link order is an order, not changed code" {
  need gcc jq
  for i in 1 2; do echo "int puts(const char *); int f$i(void) { return puts(\"from unit $i\"); }" >"u$i.c"; done
  echo 'int f1(void), f2(void); int main(void) { return f1() + f2(); }' >m.c
  gcc -O2 -g m.c u1.c u2.c -o a
  gcc -O2 -g m.c u2.c u1.c -o b
  same "$(roots a b)" "order|.text||f1, f2|f2, f1"
}

@test "a lone build ID says that the cause was stripped" {
  need gcc
  in_two_folders "echo 'int main(void) { return 0; }' >m.c && gcc -g -Wl,--build-id m.c -o out && strip out"
  run -1 "$RCEC" diff 1 2
  contains "$output" "only the build ID differs: the cause was stripped"
}

@test "an object with over 65,535 sections is matched by name" {
  need as jq
  in_two_folders "seq 66000 | sed 's/.*/.section .d&,\"a\"; .byte 1/' >m.s
    echo \"last: .byte \$n; .size last, 1\" >>m.s && as m.s -o out"
  same "$(roots 1 2)" "unknown|.d66000|last|01|02"
}

@test "a root is found through a deb, whose checksums follow from it" {
  need gcc dpkg-deb jq
  in_two_folders "mkdir -p p/DEBIAN p/bin && echo 'int main(void) { return 0; }' >m.c && gcc -g m.c -o p/bin/m
    printf 'Package: m\nVersion: 1\nArchitecture: all\nMaintainer: M <m@example.org>\nDescription: m\n' >p/DEBIAN/control
    (cd p && md5sum bin/m >DEBIAN/md5sums && chmod -R u=rwX,go=rX .)
    SOURCE_DATE_EPOCH=1 dpkg-deb -Zxz --root-owner-group -b p out >/dev/null"
  same "$(roots 1 2)" "path|data.tar.xz>./bin/m>.debug_line_str|DW_AT_comp_dir|$A|$B"
}

@test "equal roots are one finding, and --verbose lists their places" {
  need jq
  mkdir t && (cd t && seq 2000 | xargs touch)
  tar --sort=name --mtime=@1700000000 -czf a t
  tar --sort=name --mtime=@1700000001 -czf b t
  same "$(roots a b)" "timestamp|t/>(mtime)||1700000000|1700000001"
  run -1 "$RCEC" diff a b
  contains "$output" "and 2,000 more the same"
  same "$("$RCEC" diff --verbose a b | grep -c 'also in')" 2000
}

@test "owner, mode, order, added and removed members each have their kind" {
  need jq
  for name in x y old new; do echo "$name" >"$name"; done
  tar --mtime=@1 --owner=ann:1 --mode=644 -cf a x y old
  tar --mtime=@1 --owner=bob:2 --mode=755 -cf b y x new
  same "$(roots a b)" "owner|x>(uid)||1|2
mode|x>(mode)||0644|0755
order|(order)||x, y|y, x
added|new|||4 bytes
removed|old||4 bytes|"
}

@test "compression and the gzip header are roots of their own" {
  need jq xz
  seq 5000 >x && touch -d @1000 x
  gzip -n -1 <x >fast && gzip -n -9 <x >best && xz <x >other
  same "$(roots fast best | cut -d'|' -f1 | sort -u)" compression
  contains "$(roots fast other)" "compression|||gzip, "
  gzip -c x >a && touch -d @2000 x && gzip -c x >b
  same "$(roots a b)" "timestamp|(gzip mtime)||1000|2000"
}

@test "a zip's directory order, extra fields and trailing data are covered" {
  need python3 jq
  python3 - <<'P'
import zipfile
for name, extra, flip in ("a", b"", False), ("order", b"", True), ("extra", b"\x99\x99\x02\0hi", False):
    with zipfile.ZipFile(name, "w") as archive:
        for member in "xy":
            info = zipfile.ZipInfo(member)
            info.extra = extra
            archive.writestr(info, member)
        if flip:
            archive.filelist.reverse()
P
  contains "$(roots a order)" "order|(order)||x, y|y, x"
  contains "$(roots a extra)" "added|x>(extra field 0x9999)|||6869"
  { cat a && echo signature; } >signed
  same "$(roots a signed)" "added|(trailing data)|||signature"
}

@test "text shows its lines, and shuffled lines are an order" {
  need jq
  seq 100 | sed 's/^/line /' >a
  sed -e '10s/.*/line ten/' -e '50d' -e '80a extra' a >b
  same "$("$RCEC" diff --json a b | jq -c '[.roots[] | [.kind, .line, .a, .b]]')" \
    '[["added",80,"","extra"],["removed",50,"line 50",""],["unknown",10,"line 10","line ten"]]'
  tac a >c
  same "$(roots a c | cut -d'|' -f1)" order
  printf 'x' >d && printf 'x\n' >e
  same "$("$RCEC" diff --json d e | jq -c '.roots[] | [.a, .b]')" '["x","x\n"]'
}

@test "a long value is cut around its difference, and says so" {
  need jq
  for side in a b; do printf '%09000d %s %09000d\n' 0 "word-$side" 0 >"$side"; done
  same "$("$RCEC" diff --json a b | jq '.roots[] | .cut and (.a | contains("word-a"))')" true
  run -1 "$RCEC" diff a b
  contains "$output" "word-b"
  ((${#output} < 600))
}

@test "many different roots still fit a screen" {
  mkdir a b
  for i in $(seq 60); do echo "value $i" >"a/$i" && echo "other $((i * i))" >"b/$i"; done
  printf '\177ELF' | tee a/x a/y a/z >/dev/null && printf '\177ELF!' | tee b/x b/y b/z >/dev/null
  (($("$RCEC" diff a b | wc -l) <= 25))
  run -1 "$RCEC" diff a b
  contains "$output" "58 more roots; --verbose shows them"
  same "$("$RCEC" diff --verbose a b | grep -c '^  A: value')" 60
}

@test "directories: links are not followed, a FIFO does not hang, and times do not count" {
  need jq
  mkdir -p a/sub b/sub
  for side in a b; do mkfifo "$side/pipe" && ln -s . "$side/loop" && echo same >"$side/sub/f"; done
  touch -d @1 a/sub/f
  run -0 timeout 10 "$RCEC" diff a b
  ln -s sub/f a/link && ln -s ./sub/f b/link
  chmod 644 a/sub/f && chmod 755 b/sub/f && echo new >b/new && mkdir a/empty
  same "$(roots a b | cut -d'|' -f2,4,5)" "link>(link target)|sub/f|./sub/f
sub/f>(mode)|0644|0755
new||4 bytes
empty|a folder|"
  same "$("$RCEC" diff --json a b | jq -c '[.differing_bytes, .sections]')" '[4,{"new":4}]'
  run -2 timeout 10 "$RCEC" diff a/pipe b/pipe
  contains "$output" "not a regular file"
}

@test "--exclude leaves files out of a directory, but never makes two files identical" {
  mkdir -p a/logs b/logs && echo 1 >a/logs/x.log && echo 2 >b/logs/x.log
  run -0 "$RCEC" diff --exclude '*.log' a b
  run -0 "$RCEC" diff --exclude logs/ a b
  run -1 "$RCEC" diff --exclude 'log' a b
  tar -C a --mtime=@1 -czf a.tgz . && tar -C b --mtime=@1 -czf b.tgz .
  run -1 "$RCEC" diff --exclude x.log a.tgz b.tgz
  contains "$output" "--exclude hides 1 difference; the files still differ"
  lacks "$output" "x.log"
}

@test "a truncated or corrupt file is compared as bytes, with a note" {
  need gcc
  echo 'int x;' | gcc -c -xc - -o a && head -c 200 a >b
  run -1 "$RCEC" diff a b
  contains "$output" "compared as bytes: B cannot be read as ELF: it is truncated"
  seq 100 | gzip >c && { head -c -8 c && printf 'crc!' && tail -c 4 c; } >d
  run -1 "$RCEC" diff d c
  contains "$output" "A cannot be read as gzip: the gzip stream is truncated or corrupt"
}

@test "past the limit of nesting, the verdict stands and a note says where" {
  echo a >a && echo b >b
  for _ in $(seq 40); do for side in a b; do gzip -n <"$side" >next && mv next "$side"; done; done
  run -1 "$RCEC" diff a b
  contains "$output" "nested past the limit of 32 layers"
}

@test "notes past their limit are counted" {
  need jq
  mkdir a b
  for index in $(seq 23); do echo text >"a/$index" && echo text | gzip -n >"b/$index"; done
  run -1 "$RCEC" diff --json a b
  same "$(jq -c '[(.notes | length), .unlisted_notes]' <<<"$output")" "[20,3]"
  run -1 "$RCEC" diff --json --verbose a b
  same "$(jq -c '[(.notes | length), .unlisted_notes]' <<<"$output")" "[23,null]"
}

@test "a large member spills to a file that is already unlinked, and nothing is extracted" {
  need jq
  for side in a b; do
    { seq 3000000 && echo "side $side"; } >big && tar -P --transform 's|^|../escaped-|' --mtime=@1 -cf - big | gzip -1 >"$side"
  done
  same "$(roots a b)" "unknown|../escaped-big||side a|side b"
  same "$(ls -A "$TMPDIR")" ""
  [[ ! -e ../escaped-big ]]
  TMPDIR=/nonexistent run -1 "$RCEC" diff a b
  contains "$output" "set TMPDIR"
}

@test "control characters never reach the terminal, and odd names survive in JSON" {
  need jq
  mkdir a b
  printf 'one\033[2J\n' >a/$'x\033]0;t\a\xff' && printf 'two\033[2J\n' >b/$'x\033]0;t\a\xff'
  run -1 "$RCEC" diff --verbose a b
  lacks "$output" $'\033'
  contains "$output" 'x\x1b]0;t\x07\xff'
  same "$("$RCEC" diff --json a b | jq -r '.roots[0].path[0]')" $'x\033]0;t\a\\xff'
}

@test "a terminal gets colour unless NO_COLOR is set" {
  need script
  echo one >a && echo two >b
  contains "$(TERM=xterm NO_COLOR='' script -qc "'$RCEC' diff a b" /dev/null </dev/null)" $'\033[31m'
  lacks "$(TERM=xterm NO_COLOR=1 script -qc "'$RCEC' diff a b" /dev/null </dev/null)" $'\033'
}

@test "layers of compression add no name to a place" {
  need zip jq
  in_two_folders "{ pwd && seq 900; } >x && tar --mtime=@1 -cf - x | gzip -n >t.tgz && head -c 9000 /dev/zero >>t.tgz
    touch -d @1000000000 t.tgz && zip -qX out.zip t.tgz && mv out.zip out"
  same "$(roots 1 2)" "path|t.tgz>x||$A|$B"
}

@test "an AArch64 pointer is an address even if only two bytes differ, and a number beside 65535 is not" {
  get_kind() {
    perl -e 'print pack "Q<*", 1, hex $ARGV[0], 2' "$1" >a
    perl -e 'print pack "Q<*", 1, hex $ARGV[0], 2' "$2" >b
    roots a b | cut -d'|' -f1
  }
  same "$(get_kind aaaaaaaa0a41 aaaab0b90a41)" address
  same "$(get_kind fffff7ff2a10 ffffa2e6ea10)" address
  same "$(get_kind aaaaaaac12a0 c3f1e07b52a0)" address
  same "$(get_kind ffff00001234 ffff00004321)" unknown
  same "$(get_kind 555555560a41 5555b0b90a41)" unknown
}
