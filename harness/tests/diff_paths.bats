#!/usr/bin/env bats
# What follows from a build directory is no cause of its own, and a second change beside it still is.
# shellcheck disable=SC2016 # a recipe is expanded in each directory
load common
load diff

# Each recipe holds $value, which is the same in both directories and then is not.
alone() { in_two_folders "value=1; $1"; }
beside() { in_two_folders "value=\$n; $1"; }

# The kinds of the roots, each once.
kinds() { roots 1 2 | cut -d'|' -f1 | uniq | xargs; }

# The roots that are neither paths nor undecided.
others() { roots 1 2 | grep -Ev '^(path|undecided)\|'; }

# Two directories of which only the second is so long that its strings go to another section.
HERE='-DHERE=\"/src/$directory\"'

@test "sections that open in another order for a path are no root, and other sections are" {
  need gcc jq
  cat >m.c <<'C'
int puts(const char *);
int f(void) { return puts(HERE) + puts("a string that is long enough for the other section") + puts("brief"); }
C
  local recipe="cp ../m.c . && gcc -O2 -S $HERE m.c
    printf '.section .x%s,\"a\"\n.byte 1\n' \$value \$((3 - value)) >>m.s && gcc -c m.s -o out"
  alone "$recipe"
  [[ $(readelf -SW 1 | grep -m1 -o 'str1\..') != "$(readelf -SW 2 | grep -m1 -o 'str1\..')" ]]
  same "$(kinds)" path
  beside "$recipe"
  contains "$(others)" "order|(order)||.x1, .x2"
}

@test "the length of a path that went to another section is no root, and a constant is" {
  need gcc jq
  echo 'int put(const char *, int, int); int f(void) { return put(HERE, sizeof HERE, VALUE); }' >m.c
  local recipe="gcc -O2 -c $HERE -DVALUE=\$((10 + value)) ../m.c -o out"
  alone "$recipe"
  same "$(kinds)" path
  beside "$recipe"
  same "$(others)" "code|.text|f|0b|0c"
}

@test "renumbered labels are no root, and another string or symbol is" {
  need as jq
  # The second build has one label more, so each string has the next number.
  cat >m.sh <<'S'
cat <<A
.section .rodata.str1.1,"aMS",@progbits,1
$([ "$1" = 2 ] && echo .LC1:)
.LC$1: .string "$PWD"
.LC$(($1 + 1)): .string "one"
.LC$(($1 + 2)): .string "two"
.data
.quad .LC$1 - 4, .LC$(($1 + 1)) - 4, .LC$(($1 + 2)) - 4, .LC$(($1 + $2)) - 4
name$2: .byte 0
A
S
  alone 'sh ../m.sh $n $value | as -L -o out'
  same "$(kinds)" path
  beside 'sh ../m.sh $n $value | as -L -o out'
  same "$(others | cut -d'|' -f2,4,5 | sed 's/ ([^)]*)//g')" ".strtab|name1|name2
.rela.data|.LC2-4|.LC4-4"
}

@test "split debug information is read, so that only a changed attribute is a root" {
  need gcc jq
  local recipe='echo "int first, some_array[3 + $value]; long second_one; char *third(void) { return 0; }" >m.c
    gcc -g -gsplit-dwarf -c m.c && mv m.dwo out'
  alone "$recipe"
  same "$(kinds)" path
  beside "$recipe"
  same "$(others)" "unknown|.debug_info.dwo|DW_AT_upper_bound|3|4"
}

@test "the checksum in an LTO unit's label is no root, and another name of that look is" {
  need gcc jq
  local recipe='echo "int datum __asm__(\"name.abcdef0$value\"); int main(void) { return datum; }" >m.c
    gcc -g -flto m.c -o out'
  alone "$recipe"
  same "$(kinds)" path
  beside "$recipe"
  contains "$(roots 1 2)" ".strtab||name.abcdef01|name.abcdef02"
}

@test "LTO sections are expanded, and matched whatever their seed" {
  need gcc jq
  echo 'int f(int a) { return a * VALUE; }' >m.c
  gcc -O2 -flto -frandom-seed=0x1a -DVALUE=4321 -c m.c -o 1
  gcc -O2 -flto -frandom-seed=0x2b -DVALUE=4321 -c m.c -o 2
  same "$(roots 1 2 | grep -v '|.gnu.lto_.opts|')" "unknown|(LTO seed)||1a|2b"
  gcc -O2 -flto -frandom-seed=0x1a -DVALUE=4327 -c m.c -o 2
  contains "$(roots 1 2)" "unknown|.gnu.lto_f.0||e1|e7"
  mkdir one two
  for directory in one two; do
    (cd "$directory" && cp ../m.c . && gcc -g -O2 -flto -frandom-seed=1 -DVALUE=1 -c m.c -o m.o)
  done
  contains "$(roots one/m.o two/m.o | head -1)" "|$PWD/one|$PWD/two"
  same "$(roots one/m.o two/m.o | cut -d'|' -f1 | uniq | xargs)" "path undecided"
}

@test "offsets into a section's own string table are no root, and a line number is" {
  need tcc jq
  local recipe='{ seq $value | tr -dc "\n"; echo "int main(void) { return 0; }"; } >m.c && tcc -g "$PWD/m.c" -o out'
  alone "$recipe"
  same "$(kinds)" path
  beside "$recipe"
  contains "$(others)" "unknown|.stab||02|03"
}

@test "jump tables and addresses that count from a table follow their targets" {
  need clang ld.lld jq
  cat >m.c <<'C'
__attribute__((noinline)) int use(const char *text) { return *(volatile const char *)text; }
int first(void) { return use(HERE) + use("one") + use("another"); }
int _start(int x) {
  switch (x) { case 0: return use("a") + 1; case 1: return use("b") * 3; case 2: return use("c") ^ VALUE;
    case 3: return use("d") - 9; case 4: return first(); }
  return 0;
}
C
  for target in x86_64 i386; do
    local recipe="clang $HERE --target=$target-linux-gnu -O1 -fPIE -static -nostdlib -fuse-ld=lld -DVALUE=\$((1000 + value)) ../m.c -o out"
    alone "$recipe"
    same "$(kinds)" path
    beside "$recipe"
    same "$(others)" "code|.text|_start|e9|ea"
  done
}

@test "instructions that cannot be read are undecided only where something has moved" {
  need clang ld.lld jq
  cat >m.c <<'C'
int datum = DATUM;
const char *_start(int x) { return x == CONSTANT ? HERE : x ? "after it" : "the last"; }
C
  local build='cp ../m.c . && clang --target=riscv64-linux-gnu -g -static -nostdlib -fuse-ld=lld m.c -o out'
  beside "$build $HERE -DCONSTANT=5 -DDATUM=\$value"
  same "$(kinds)" "path unknown undecided"
  same "$(others)" "unknown|.sdata|datum|01|02"
  beside "$build -DHERE='\"x\"' -DCONSTANT=\$((4 + value)) -DDATUM=1"
  same "$(kinds)" "path code"
}

@test "what may be a hash of the path is undecided, and a constant or a date beside it is not" {
  need gcc jq
  cat >m.sh <<'S'
digest=$(echo "$1" | sha256sum | cut -c1-16)
echo "struct { long hash, gap[2], constant; } record = {0x$digest, {0}, $2};"
echo "int a_symbol_whose_name_ends_in_h$digest; const char date[] = \"2024-01-0$2\";"
S
  local recipe='sh ../m.sh $directory $value >m.c && gcc -gdwarf-4 -c m.c -o out'
  alone "$recipe"
  same "$(kinds)" "path undecided"
  run -1 "$RCEC" diff 1 2
  contains "$output" "cannot tell whether this follows from the path: it may be a hash of it"
  beside "$recipe"
  same "$(others)" "timestamp|.rodata|date|2024-01-01|2024-01-02
unknown|.data|record|01|02"
  alone 'sh ../m.sh $directory $value | gcc -xc -c - -o out'
  same "$(kinds)" unknown
}

@test "a number that grew as the path did is undecided, and another is not" {
  need jq
  local recipe='printf "size %s\n\nin %s\n\nlimit %s\n" $((${#PWD} + 9)) "$PWD" $((500 + value)) >out'
  alone "$recipe"
  same "$(kinds)" "path undecided"
  beside "$recipe"
  same "$(others)" "unknown|||limit 501|limit 502"
}

@test "instructions that hold pieces of the path are undecided, and the others are code" {
  need gcc jq
  cat >m.c <<'C'
const char *whole = HERE;
void copy(char *to) { __builtin_strcpy(to, HERE "/a/file"); }
int other(void) { return VALUE; }
C
  local recipe="gcc $HERE -DVALUE=\$((1000 + value)) -c ../m.c -o out"
  alone "$recipe"
  same "$(kinds)" "path undecided"
  beside "$recipe"
  same "$(others)" "code|.text|other|e9|ea"
}

@test "a section with only a piece of the path is undecided, and one with other text is added" {
  need as jq
  local recipe='{ printf ".data\n.string \"/src/%s\"\n" $directory
    ((n == 1)) || printf ".section .piece,\"a\"\n.ascii \"%s\"\n" "$(echo a-folder-with a-new-constant | cut -d" " -f$value)"; } | as -o out'
  alone "$recipe"
  same "$(kinds)" "path undecided"
  beside "$recipe"
  same "$(others)" "added|.piece|||14 bytes"
}

@test "a symbol that moved as it grew is undecided, and two that changed places are an order" {
  need gcc jq
  cat >m.sh <<'S'
{ echo "char path[] = \"/src/$1\";"; echo 'char middle[20] = "m";'; } | if [ "$1" = a ]; then cat; else tac; fi
echo "int x$2 = 1, x$((3 - $2)) = 1;"
S
  local recipe='sh ../m.sh $directory $value | gcc -fno-toplevel-reorder -xc -c - -o out'
  alone "$recipe"
  same "$(kinds)" "path undecided"
  beside "$recipe"
  contains "$(others)" "order|.data|"
}

@test "in a file of unknown structure, lengths are undecided, and a date or a small step is not" {
  need python3 jq
  cat >m.py <<'P'
import os, struct, sys
path, value, gap = os.getcwd().encode(), int(sys.argv[1]), bytes(range(128, 160))
sys.stdout.buffer.write(gap.join([b"\0", struct.pack(">I", len(path) // 4), b"\0" + path + b"\0",
                                  bytes([value]), b"\0built on 2024-01-0%d\0" % value, b""]))
P
  alone 'python3 ../m.py $value >out'
  same "$(kinds)" "path undecided"
  beside 'python3 ../m.py $value >out'
  same "$(others)" "timestamp|||built on 2024-01-01|built on 2024-01-02
unknown|||01|02"
}

@test "a table that the path stirs is undecided, and other data is not" {
  need ocamlopt jq
  local copy='{ echo "# 1 \"/src/$directory/m.ml\"" && cat "$ROOT/corpora/ocaml/agenda/agenda.ml"
    echo "let extra = [|$((1000 + value)); 7; 7; 7; 7|]"; } >m.ml'
  local recipe="$copy && BUILD_PATH_PREFIX_MAP=.=\$PWD ocamlopt -g -c m.ml && mv m.o out"
  alone "$recipe"
  same "$(kinds)" "path undecided"
  beside "$recipe"
  contains "$(others)" "|d3|d5"
}

@test "short strings that moved past the path are undecided, and new ones are added" {
  need as jq
  cat >m.sh <<'S'
letters() { printf '.string "%s"\n' "$@"; }
echo .data
[ "$1" = a ] && letters a b c d
printf '.byte %s\n' $(seq 128 191) && echo ".string \"/src/$1\"" && printf '.byte %s\n' $(seq 192 223)
[ "$1" = a ] || letters a b c d
printf '.byte %s\n' $(seq 224 255) 1
[ "$2" = 1 ] || letters w x y z
printf '.byte %s\n' $(seq 2 31)
S
  alone 'sh ../m.sh $directory $value | as -o out'
  same "$(kinds)" "path undecided"
  beside 'sh ../m.sh $directory $value | as -o out'
  same "$(others)" "added|.data|||7700780079007a00"
}

@test "the name of a section that the path needs is no root, and a new symbol's is" {
  need clang jq
  cat >m.sh <<'S'
echo ".section .rodata.str1.$((${#1} > 1 ? 16 : 1)),\"aMS\",@progbits,1; .string \"/src/$1\""
echo '.section .rodata.str1.1,"aMS",@progbits,1; .string "kept"'
[ "$2" = 1 ] || echo 'fresh:'
S
  local recipe='sh ../m.sh $directory $value | clang -xassembler -c - -o out'
  alone "$recipe"
  same "$(kinds)" path
  beside "$recipe"
  contains "$(others)" "fresh"
}

@test "two directories with nothing in common are one path, wherever they are filed" {
  need as jq
  cat >m.sh <<'S'
echo '.section .debug_str,"MS",@progbits,1'
[ "$1" = 1 ] && echo '.string "/usr/src/packages/BUILD", "/usr/src/packages/BUILD/m.c"'
printf '.string "name number %s"\n' $(seq 9)
[ "$2" = 1 ] || echo '.string "fresh"'
[ "$1" = 1 ] || echo '.string "/tmp/work.Xa91/m.c", "/tmp/work.Xa91"'
S
  alone 'sh ../m.sh $n $value | as -o out'
  same "$(roots 1 2)" "path|.debug_str||/usr/src/packages/BUILD|/tmp/work.Xa91"
  beside 'sh ../m.sh $n $value | as -o out'
  same "$(others)" "added|.debug_str|||fresh"
}
