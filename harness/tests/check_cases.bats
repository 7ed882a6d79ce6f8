#!/usr/bin/env bats
# rcec check on whole projects whose causes are known.
# shellcheck disable=SC2030,SC2031
load cases

@test "reproducible projects pass in three builds" {
  for name in aboutbox fontset motd-pack; do
    score "$name"
    same "$(record '[.builds, .seeds] | join(" ")')" "3 3"
  done
}

@test "a value that shows in the bytes is blamed within eight builds" {
  for name in boardcfg checksum gamepad-api phrasebook probe-docs ringbuf framedec; do
    score "$name"
    [ "$(record .builds)" -le 8 ]
  done
}

@test "causes that leave no value in the bytes" { score agent-conf deskcalc dirtool diskimage idtable unwrap; }
@test "several causes at once" { score familytree gpio-lib pager tuner; }
@test "noise, alone and beside a cause" { score fastmean helpindex servo-lib; }
@test "differences that come by chance" { score cell-library packgen; }
@test "builds that need the real date, a clock that moves, or their own epoch pass" { score trustroot lockwait srcdrop; }
@test "dates that an epoch or an old clock would hide" { score stampline agelog localgen; }
@test "a path that is copied only if writes keep their order" { score twopass; }
@test "the machine's time zone, and a CI run number" { score cleanenv buildno; }
@test "facts of the host" { score branchtag ledgerdb nodeseed spoolconf toolbelt vecscale; }
@test "facts of the file system, and of the heap" { score pkgsize ramdisk swatches; }

@test "a key and a hash seed are random, and get no advice on hash tables" {
  PATH=$PATH:/usr/sbin
  for name in lenshub guestdisk; do
    score "$name"
    lacks "$(record '.causes[] | select(.input == "random").fix')" "hash table"
    same "$(record '.causes[] | select(.status == "confirmed").input')" random
  done
}

@test "the order of a Go map is random" {
  PATH=$(printf '%s:' /usr/lib/go-1.*/bin)$PATH
  score lispcheck
  same "$(record '.causes[] | select(.status == "confirmed").input')" random
  contains "$(record '.causes[] | select(.input == "random").fix')" "Sort before iterating over a hash table"
}

@test "a CMake project" { score flashtool; }
@test "a Java project" { score greeter; }
@test "an Erlang project" { score mailbox; }
@test "a Haskell project" { score slides; }
@test "an OCaml project" { score stackvm; }
@test "a Rust project" { score tilecoder; }
