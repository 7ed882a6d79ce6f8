#!/usr/bin/env bats
# One more changed byte, among those that a build directory moves, must not pass for a consequence.
# shellcheck disable=SC2016 # a recipe is expanded in each directory
load common
load diff

# build COMMAND...: a pair that differs in its directory alone, and so has no other root.
build() {
  cat >m.c <<'C'
int puts(const char *);
const char *texts[] = {"before", HERE, "after"};
int counter = 5, limit = 7;
int main(int n, char **unused) { return puts("first") + puts(HERE) + puts("last") + puts(texts[n]) + counter; }
C
  in_two_folders "$* -DHERE=\\\"/src/\$directory\\\" ../m.c -o out"
  same "$(roots 1 2 | cut -d'|' -f1 | uniq)" path
}

# start SECTION: its offset in the second file.
start() { echo $((0x$(readelf -SW 2 | sed 's/.*\] //' | awk -v name="$1" '$1 == name { print $4 }'))); }

# after_adding STEP OFFSET: kind and place of the roots other than paths, once that byte has grown.
after_adding() {
  cp 2 3
  printf '%b' "\\x$(printf %02x $((($(od -An -tu1 -j"$2" -N1 2) + $1) % 256)))" |
    dd of=3 bs=1 seek="$2" conv=notrunc status=none
  roots 1 3 | grep -v '^path|' | cut -d'|' -f1,2
}

@test "a change in a table that no move explains is undecided" {
  need clang ld.lld jq
  build clang -g -O1 -fuse-ld=lld
  [[ $(readelf -h 1 | grep Entry) != "$(readelf -h 2 | grep Entry)" ]]
  local section offset
  while read -r section offset; do
    same "$(after_adding 100 $(($(start "$section") + offset)))" "undecided|$section"
  done <<'LIST'
.plt 0
.got.plt 26
.dynamic 0
.gnu.version 2
.eh_frame 12
.eh_frame_hdr 14
.debug_addr 10
.debug_str_offsets 10
.debug_line 12
.rela.dyn 2
.rela.dyn 8
.rela.dyn 14
.rela.dyn 18
.rela.plt 13
.dynsym 34
.symtab 30
LIST
}

@test "another entry point or alignment of a segment is undecided" {
  need clang ld.lld jq
  build clang -O1 -fuse-ld=lld
  same "$(after_adding 1 26)" "undecided|(ELF header)"
  same "$(after_adding 1 $((64 + 2 * 56 + 50)))" "undecided|(program headers)"
}

@test "a segment keeps its size where nothing has moved" {
  need gcc jq
  in_two_folders 'echo "int main(void) { return 0; }" | gcc -g -xc - -o out'
  same "$(after_adding 1 $((64 + 2 * 56 + 41)))" "undecided|(program headers)"
}

@test "a debug attribute is checked although addresses have moved" {
  need gcc jq
  build gcc -g -O1
  local line
  line=$(readelf -wi 2 | awk -F'[<>]' '/DW_AT_byte_size/ { print $2; exit }')
  same "$(after_adding 1 $(($(start .debug_info) + 0x$line)))" "undecided|.debug_info"
}

@test "an addend into a section that holds the path must follow its target" {
  need gcc jq
  build gcc -c
  local entry
  entry=$(readelf -rW 2 | awk '/^0/ { n++ } /^0.*\.rodata/ { print n - 1; exit }')
  same "$(after_adding 1 $(($(start .rela.text) + 24 * entry + 17)))" "undecided|.rela.text"
}

@test "a symbol keeps its size and name in a section that has no root" {
  need gcc jq
  build gcc -c
  local entry
  entry=$(($(start .symtab) + 24 * $(readelf -sW 2 | awk '$8 == "limit" { print $1 + 0 }')))
  same "$(after_adding 1 $((entry + 16)))" "undecided|.symtab"
  same "$(after_adding 1 "$entry")" "undecided|.symtab"
}

@test "the end of a string beside the path is not taken for its length" {
  need as jq
  in_two_folders 'printf ".data\n.string \"kept\", \"/src/%s/m.c\"\n.zero 40\n.byte 9\n" $directory | as -o out'
  same "$(after_adding 0 0)" ""
  contains "$(after_adding 1 $(($(start .data) + 4)))" "|.data"
}

@test "a pointer to the middle of the path is not one to its start" {
  need gcc jq
  echo 'const char *text = HERE;  int main(void) { return 0; }' >m.c
  in_two_folders 'gcc -no-pie -DHERE=\"/src/$directory/m.c\" ../m.c -o out'
  same "$(after_adding 0 0)" ""
  same "$(after_adding 7 $(($(start .data) + 16)))" "unknown|.data"
}

@test "an AArch64 page must lie in the section that it did" {
  need clang ld.lld jq
  echo 'const char *_start(void) { return HERE; }' >m.c
  in_two_folders 'clang --target=aarch64-linux-gnu -O1 -static -nostdlib -fuse-ld=lld -Wl,--no-relax -DHERE=\"/src/$directory\" ../m.c -o out'
  same "$(after_adding 0 0)" ""
  same "$(after_adding 1 $(($(start .text) + 1)))" "code|.text"
}

@test "packed relocations and zeroed data that move with a path are no root" {
  need gcc jq
  echo 'struct { char path[sizeof HERE]; void *self; } a = {HERE, &a}; _Thread_local char t[] = HERE;
    _Thread_local long zero; int main(void) { return 0; }' >m.c
  in_two_folders 'gcc -fPIE -pie -Wl,-z,pack-relative-relocs -DHERE=\"/src/$directory\" ../m.c -o out'
  readelf -SW 2 | grep -q relr || skip "the linker does not pack relocations"
  same "$(after_adding 0 0)" ""
}

@test "a zero among records that look alike is no displacement" {
  need gcc jq
  echo 'const char path[] = HERE; struct { int zero, one, two, three; } records[4] = {[0 ... 3] = {0, 1, 2, 3}};
    int main(void) { return 0; }' >m.c
  in_two_folders 'gcc -DHERE=\"/src/$directory\" ../m.c -o out'
  same "$(after_adding 0 0)" ""
  same "$(after_adding 16 $(($(start .data) + 32)))" "unknown|.data"
}
