#!/usr/bin/env bats
# Bundles: how they are made, and what is refused.
load common

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  stand_in cc <<<'pwd >out'
  stand_in broken <<<'echo oops; false'
  "$RCEC" run --no-trace --keep-outputs --configs configs --corpora corpora --out run &>/dev/null ||
    (($? == 3))
  "$RCEC" bundle run --outputs
}

# repack PYTHON: write bad.tar.zst, after the code has changed `members`, a list of [info, bytes].
repack() {
  zstd -dc "$BATS_FILE_TMPDIR/run.tar.zst" | /usr/bin/python3 -c '
import io, sys, tarfile
source = tarfile.open(fileobj=io.BytesIO(sys.stdin.buffer.read()))
members = [[info, source.extractfile(info).read()] for info in source]
def add(name, kind=tarfile.REGTYPE, link=""):
    info = tarfile.TarInfo(name)
    info.type, info.linkname = kind, link
    members.append([info, b""])
exec(sys.argv[1])
with tarfile.open(fileobj=sys.stdout.buffer, mode="w|") as target:
    for info, data in members:
        info.size = len(data)
        target.addfile(info, io.BytesIO(data))' "$1" | zstd -qfo bad.tar.zst
}

refused() {
  run -2 "$RCEC" report bad.tar.zst
  contains "$output" "bad.tar.zst"
  contains "$output" "$1"
}

@test "a bundle is reproducible, passes sha256sum, and holds outputs only on request" {
  cp -r "$BATS_FILE_TMPDIR/run" renamed
  chmod -R go-rwx renamed
  echo private >renamed/notes.txt
  (umask 077 && TZ=Asia/Tokyo "$RCEC" bundle renamed/ --outputs)
  cmp renamed.tar.zst "$BATS_FILE_TMPDIR/run.tar.zst"
  mkdir unpacked
  tar -C unpacked -xf renamed.tar.zst
  (cd unpacked && sha256sum --strict --check SHA256SUMS)
  diff -r -x SHA256SUMS unpacked "$BATS_FILE_TMPDIR/run"

  run -0 "$RCEC" bundle renamed --out light/
  same "$output" light/renamed.tar.zst
  run -0 tar -tf light/renamed.tar.zst
  contains "$output" logs/broken/one.same-dir.log
  lacks "$output" outputs
  "$RCEC" bundle renamed.tar.zst --out again.tar.zst
  cmp again.tar.zst light/renamed.tar.zst
  run -2 "$RCEC" bundle again.tar.zst --outputs --out none.tar.zst
  contains "$output" "--keep-outputs"
  run -2 "$RCEC" bundle renamed
  contains "$output" "already exists"
  ln -s ../notes.txt renamed/logs/link
  run -2 "$RCEC" bundle renamed --out linked.tar.zst
  contains "$output" "logs/link is not a regular file"

  tar -C unpacked --zstd -cf by-hand.tar.zst .
  run -0 "$RCEC" report by-hand.tar.zst
}

@test "every command that takes a run takes its bundle" {
  local from=$BATS_FILE_TMPDIR
  cp "$from/run.tar.zst" download
  same "$("$RCEC" report download)" "$("$RCEC" report "$from/run")"
  run -0 "$RCEC" compare download "$from/run"
  run -0 "$RCEC" merge download --out merged
  diff -r merged/logs "$from/run/logs"
  diff -r merged/outputs "$from/run/outputs"
  run -0 "$RCEC" run --no-trace --configs "$from/configs" --corpora "$from/corpora" --only cc \
    --out new --expect download
  contains "$output" "4 verdicts as expected"
}

@test "a bundle that is cut short or has a changed byte is refused" {
  local good=$BATS_FILE_TMPDIR/run.tar.zst size at byte
  size=$(stat -c %s "$good")
  for at in 0 3 20 $((size / 2)) $((size - 4)) $((size - 1)); do
    head -c "$at" "$good" >bad.tar.zst
    refused damaged
  done
  for at in 0 $(seq 9 $((size / 40)) $((size - 1))) $((size - 1)); do
    cp "$good" bad.tar.zst
    byte=$(od -An -tu1 -j "$at" -N 1 "$good")
    printf '%b' "\\0$(printf %o $((byte ^ 255)))" | dd of=bad.tar.zst bs=1 seek="$at" conv=notrunc 2>/dev/null
    # About one byte in each bundle only says from where to copy a run of zeros, and harms nothing.
    if zstd -dc bad.tar.zst >bad.tar 2>/dev/null && zstd -dc "$good" | cmp -s - bad.tar; then continue; fi
    refused ""
  done
  { cat "$good" && echo more; } >bad.tar.zst
  refused damaged
}

@test "members that SHA256SUMS does not vouch for, or that point outside, are refused by name" {
  repack pass
  run -0 "$RCEC" report bad.tar.zst
  repack 'members[-1][1] += b" "'; refused "run.json does not match SHA256SUMS"
  repack 'members.pop()'; refused "run.json is missing"
  repack 'members.pop(0)'; refused "it has no SHA256SUMS"
  repack 'members[0][1] = b""'; refused "does not list"
  repack 'members[0][1] += b"words\n"'; refused "not a hash and a file name"
  repack 'add("logs/extra")'; refused "does not list logs/extra"
  repack 'add("run.json")'; refused "run.json occurs twice"
  repack 'add("logs/../../escaped")'; refused "'logs/../../escaped' points outside"
  repack "add('$PWD/escaped')"; refused "points outside"
  repack 'add("logs/link", tarfile.SYMTYPE, "../..")'; refused "'logs/link' is a link"
  repack 'add("logs/link", tarfile.LNKTYPE, "../x")'; refused "'logs/link' is a link"
  repack 'add("logs/pipe", tarfile.FIFOTYPE)'; refused "not a regular file"
  run -2 "$RCEC" merge bad.tar.zst --out merged
  same "$(ls)" bad.tar.zst
}

@test "a newer format, and a member past the limit, are refused" {
  jq '.format = 99' "$BATS_FILE_TMPDIR/run/run.json" >run.json
  sha256sum run.json >SHA256SUMS
  tar --zstd -cf bad.tar.zst SHA256SUMS run.json
  refused "has format 99"
  truncate -s 5G run.json
  tar -c run.json | head -c 20480 | zstd -qfo bad.tar.zst
  refused "larger than the limit of 4 GiB"
}
