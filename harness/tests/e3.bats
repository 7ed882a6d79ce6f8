#!/usr/bin/env bats
# The equivalence audit: what it finds in real compilers, and that it can fail.
# shellcheck disable=SC2016
load common

audit() { "$RCEC" run e3 --configs configs --corpora corpora "$@"; }

# shipped TOOLCHAIN KERNEL...: its shipped configurations, with only these kernels.
shipped() {
  local corpus kernel
  corpus=$(jq -r '.configurations[] | select(.experiment == "e3").corpus' "$ROOT/configs/$1.json")
  mkdir -p configs all "corpora/$corpus"
  cp "$ROOT/configs/$1.json" configs
  (cd all && "$ROOT/corpora/generate-kernels" "$ROOT/corpora/$corpus" \
    "$(jq -r '.generator[2]' "$ROOT/corpora/$corpus/manifest.json")")
  for kernel in "${@:2}"; do mv "all/$kernel" "corpora/$corpus"; done
  "$RCEC" declare "corpora/$corpus" >/dev/null
}

# doubles BITS...: print binary64 numbers, given in hexadecimal.
doubles() { perl -e 'print pack "Q*", map hex, @ARGV' "$@"; }

ONE=3ff0000000000000 INF=7ff0000000000000 NAN=7ff8000000000000 MINUS_ZERO=8000000000000000

# sets NAME:LEVEL...: a stand-in whose program copies the kernel's file NAME, or runs NAME.sh. The
# one kernel is the identity, on 1, a NaN, -0 and infinity.
sets() {
  stand_in cc '.configurations[0] += {experiment: "e3", corpus: "kernels", run: ["sh", "out"],
    baseline: ["base"], flag_sets: ("'"$*"'" | split(" ") | map(split(":")
      | {name: .[0], flags: [.[0]], level: .[1]}))}' \
    <<<'if [ -e "$1" ]; then echo "cp $1 results.bin" >out; else cp "$1.sh" out; fi'
  K=corpora/kernels/same
  mkdir -p $K
  doubles $ONE $NAN $MINUS_ZERO $INF | tee $K/base >$K/given
  kernel 'formula: "x0", bound: {ulps: 1}'
}

kernel() { jq -n "{type: \"binary64\", inputs: \"given\", $1}" >$K/kernel.json; }

measure() {
  "$RCEC" declare corpora/kernels >/dev/null
  rm -rf run
  audit --out run "$@"
}

cell() { jq -c --arg name "$1" '.cells[] | select(.configuration == $name) | '"$2" run/run.json; }

@test "gfortran -O2 breaks the exact level through vector math, and -fno-tree-vectorize keeps it" {
  need gfortran
  grep -qw avx2 /proc/cpuinfo || skip "this CPU has no AVX2"
  shipped gfortran exp-f64
  run -0 audit --only 'gfortran-O2*' --out run
  same "$(cell gfortran-O2 '[.verdict, .vector_imports, .flush_to_zero]')" '["refuted",["_ZGVbN2v_exp"],false]'
  same "$(cell gfortran-O2-no-vectorize '[.verdict, .vector_imports]')" '["not-refuted",[]]'
  same "$(jq -c '[.hypothesis, (.configurations[] | .toolchain, .summary.level, .summary.kept)]' run/run.json)" \
    '["refuted","gfortran","exact",false,"gfortran","exact",true]'
  valid run run/run.json
  contains "$(cat run/report.html)" 'class="bar"'
}

@test "a bound is certified from the machine code, and only if that code keeps it" {
  need gcc gappa objdump
  grep -qw fma /proc/cpuinfo || skip "this CPU is not an x86-64 with FMA"
  shipped gcc muladd-f64 third-f32
  jq '.configurations[-1].flag_sets[0].level = "bounded"' "$ROOT/configs/gcc.json" >configs/gcc.json
  # Half the bound is too tight for two roundings, and enough for one.
  cp -r corpora/kernels-c/{muladd-f64,tight}
  jq '.bound.gamma = 1' corpora/kernels-c/muladd-f64/kernel.json \
    >corpora/kernels-c/tight/kernel.json
  "$RCEC" declare corpora/kernels-c
  run -0 audit --only gcc-O0 --only gcc-contract --only gcc-fast-math --out run
  same "$(cell gcc-O0 .certificate.certified | xargs)" "true true false"
  same "$(cell gcc-contract '.certificate.certified, .verdict' | xargs)" \
    "true certified true certified true off-reference"
  contains "$(cell gcc-contract .certificate.model)" "rnd((x0 * x1) + x2)"
  same "$(cell gcc-fast-math 'select(.program == "third-f32") | [.verdict, .flush_to_zero, .certificate.certified]')" \
    '["refuted",true,false]'
}

@test "nothing is certified without the prover, or if the program runs other code than the model's" {
  need gcc gappa objdump
  [[ $(uname -m) == x86_64 ]] || skip "models are made from x86-64 code only"
  shipped gcc third-f64
  cp -r corpora/kernels-c/{third-f64,other}
  sed -i 's|= formula(.*;|= x[0] * (1.0 / 3);|' corpora/kernels-c/other/driver.c
  "$RCEC" declare corpora/kernels-c
  jq '.configurations[-1].certify.prove = ["no-such-prover"]' "$ROOT/configs/gcc.json" >configs/gcc.json
  run -0 audit --only gcc-reassociate --out run
  same "$(cell gcc-reassociate .verdict | xargs)" "not-refuted not-refuted"
  contains "$(cat run/report.md)" "the model does not give the results"
  contains "$(cat run/report.md)" "no-such-prover could not be started"
}

# provable FORMULA CODE CERTIFY PROVER: a kernel of gcc whose one input is 1.
provable() {
  K=corpora/kernels/own
  mkdir -p configs $K
  doubles $ONE >$K/given
  kernel "formula: \"$1\", bound: {gamma: 2}, certify: $3"
  echo "#include <stdio.h>
    double formula(double x) { return $2; }
    int main(void) { double x; fread(&x, 8, 1, fopen(\"inputs.bin\", \"r\")); x = formula(x);
      fwrite(&x, 8, 1, fopen(\"results.bin\", \"w\")); }" >$K/own.c
  jq -n --arg prover "$4" '{tool: "gcc", configurations: [{name: "gcc", experiment: "e3", corpus: "kernels",
    command: ["gcc", "own.c", "-o", "own"], outputs: ["own"], run: ["./own"], baseline: ["-O0"],
    flag_sets: [{name: "fast", flags: ["-O2", "-ffast-math"], level: "bounded"}], certify: {prove: ($prover / " "),
      disassemble: ["objdump", "--disassemble=formula", "--no-show-raw-insn", "own"]}}]}' >configs/gcc.json
  measure >/dev/null
  jq -r '.cells[0] | "\(.verdict): \(.certificate.reason)"' run/run.json
}

@test "a prover that cannot object, or subnormals that may be read as zero, certify nothing" {
  need gcc gappa objdump
  [[ $(uname -m) == x86_64 ]] || skip "models are made from x86-64 code only"
  same "$(provable 'x0*x0' 'x * x' '[1, 2]' 'gappa model.g')" "certified: null"
  contains "$(provable x0 'x * x' '[1, 2]' 'gappa model.g')" "not-refuted: the prover warned"
  for prover in true 'gappa -Wno-hint-difference model.g'; do
    contains "$(provable x0 'x * x' '[1, 2]' "$prover")" "not-refuted: the prover also accepts a false claim"
  done
  contains "$(provable 'x0*1024' 'x * 1024' '[1e-310, 1]' 'gappa model.g')" "not-refuted: the range holds subnormals"
}

@test "a bound that says nothing of any result keeps no level" {
  sets base:bounded
  kernel 'type: "int64", formula: "x0*x0", bound: {ulps: 0}'
  run -0 measure
  same "$(jq -c '[.hypothesis, (.cells[] | .verdict, .unbounded, .against_oracle.ulps)]' run/run.json)" \
    '["undecided","not-tested",4,0]'
  valid run run/run.json
}

@test "one ULP breaks the exact level, and two break a bound of one" {
  sets ulp:exact near:bounded far:bounded any:lossy
  doubles 3ff0000000000001 $NAN $MINUS_ZERO $INF | tee $K/ulp >$K/near
  doubles 3feffffffffffffe $NAN $MINUS_ZERO $INF | tee $K/far >$K/any
  run -0 measure
  same "$(jq -r '.cells[].verdict' run/run.json | xargs)" "lossy refuted not-refuted refuted"
  same "$(cell cc-ulp '[.breaks | .first, .inputs[], .got], (.against_baseline | [.ulps, .differing_bits])' | xargs)" \
    "[0,1,1.0000000000000002] [1,1]"
  contains "$output" "cc-far (same) is refuted by 1 of 4 results"
}

@test "NaNs, zeros and infinities are compared by the written rule, and survive the record" {
  sets payload:exact zero:exact zero-bounded:bounded finite:bounded number:bounded
  doubles $ONE fff8000000000123 $MINUS_ZERO $INF >$K/payload
  doubles $ONE $NAN 0 $INF | tee $K/zero >$K/zero-bounded
  doubles $ONE $NAN $MINUS_ZERO 7fefffffffffffff >$K/finite
  doubles $ONE $ONE $MINUS_ZERO $INF >$K/number
  measure
  same "$(cell cc-payload '[.verdict, .against_baseline.nan_changes]')" '["not-refuted",1]'
  same "$(cell cc-zero '[.verdict, .breaks.got, .breaks.expected]')" '["refuted","0","-0"]'
  same "$(cell cc-zero-bounded '[.verdict, .against_oracle.zero_sign_changes]')" '["not-refuted",1]'
  same "$(cell cc-finite '[.verdict, .breaks.expected, .against_oracle.class_changes]')" '["refuted","inf",1]'
  same "$(cell cc-number '[.verdict, .breaks.inputs[]]')" "[\"refuted\",\"nan(0x$NAN)\"]"
  "$RCEC" report run | cmp - run/report.md
}

@test "a declared order is held to its own sum, and a wrong baseline is not blamed on a flag" {
  sets kept:exact other:exact
  # In two lanes, 2^53 + 1 - 2^53 + 1 is 2. From left to right it is 1.
  doubles 4340000000000000 $ONE c340000000000000 $ONE >$K/given
  kernel 'formula: "x0", terms: 4, reduce: "sum", lanes: 2, bound: {gamma: 3}'
  doubles 4000000000000000 | tee $K/base >$K/kept
  doubles $ONE >$K/other
  measure
  same "$(jq -r '.cells[] | .level, .verdict' run/run.json | xargs)" \
    "bitwise-in-class not-refuted bitwise-in-class refuted"
  cp $K/other $K/base
  measure --only cc-other
  same "$(jq -r '.hypothesis, .cells[].verdict' run/run.json | xargs)" "undecided off-reference"
}

@test "a crash, a hang, a short output, a failed build and a missing CPU feature are rows" {
  sets crash:exact hang:exact short:exact unbuilt:exact base:exact exotic:exact
  echo 'kill -SEGV $$' >$K/crash.sh
  echo 'sleep 60' >$K/hang.sh
  doubles $ONE >$K/short
  jq --argjson limit "$HANG_LIMIT" '.configurations[0] |= (.run_timeout = $limit
    | .flag_sets[-1].cpu_features = ["warp"])' configs/cc.json >changed
  mv changed configs/cc.json
  run -3 measure
  same "$(jq -r '.hypothesis, .cells[].verdict' run/run.json | xargs)" \
    "undecided not-refuted crashed not-tested timed-out crashed build-failed"
  contains "$output" "this CPU lacks the feature warp: cc-exotic."
  contains "$output" "results.bin has 8 bytes, and not 32"
  valid run run/run.json
}

@test "an outside oracle may be any program, and its failure voids the cell" {
  sets base:bounded
  echo 'open F, "inputs.bin"; read F, $_, 32; open G, ">reference.bin";
    print G pack "d*", map { $_ == 1 ? $_ + $ARGV[0] : $_ } unpack "d*", $_' >$K/oracle.pl
  kernel 'oracle: ["perl", "oracle.pl", "0"], bound: {ulps: 0}'
  run -0 measure
  same "$(cell cc-base .verdict)" '"not-refuted"'
  kernel 'oracle: ["perl", "oracle.pl", "2.3e-16"], bound: {ulps: 0}'
  run -0 measure
  same "$(cell cc-base '[.verdict, .against_oracle.ulps]')" '["off-reference",1]'
  rm $K/base
  echo 'head -c 32 /dev/zero | tee results.bin >inputs.bin' >$K/base.sh
  kernel 'oracle: ["cp", "inputs.bin", "reference.bin"], bound: {ulps: 0}'
  run -0 measure
  same "$(cell cc-base .verdict)" '"off-reference"'
  cp $K/given $K/reference.bin
  kernel 'oracle: ["true"], bound: {ulps: 0}'
  run -3 measure
  contains "$output" "void: the oracle failed: after the program ran, there is no file reference.bin"
}

@test "a recorded output is pinned by its hash, and never written" {
  sets base:bounded off:bounded
  doubles 3ff0000000000001 $NAN $MINUS_ZERO $INF >$K/off
  cp $K/given $K/golden
  kernel "recorded: {file: \"golden\", sha256: \"$(sha256sum <$K/golden | cut -c-64)\"}, bound: {ulps: 0}"
  run -0 measure
  same "$(jq -r '.cells[].verdict' run/run.json | xargs)" "not-refuted refuted"
  cmp $K/golden $K/given
  cp $K/off $K/golden
  run -2 measure
  contains "$output" "and not the pinned one"
  rm $K/golden
  run -2 measure
  [ ! -e $K/golden ]
}

@test "a kernel that makes no sense is refused with its file and cause" {
  sets base:exact
  for fault in 'formula: "x1", bound: {ulps: 0}|the last operand is x0' \
    'formula: "x0", bound: {}|either "gamma" or "ulps"' \
    'oracle: ["$NO"], bound: {ulps: 0}|$NO is not a placeholder' \
    'oracle: ["true"], bound: {gamma: 1}|need a formula' \
    'formula: "x0", bound: {gamma: 1}, certify: [2, 1]|"certify" is a range' \
    'formula: "x0", operands: 3, bound: {ulps: 0}|expected 24 per result'; do
    kernel "${fault%|*}"
    run -2 measure
    contains "$output" "same/kernel.json: "
    contains "$output" "${fault#*|}"
  done
}

@test "compare tells whether two runs computed the same bits" {
  sets base:lossy moves:lossy
  echo "cp '$PWD/outside' results.bin" >$K/moves.sh
  cp $K/base outside
  measure
  mv run before
  doubles 0 0 0 0 >outside
  measure
  run -1 "$RCEC" compare before run --json
  same "$(jq -r '.rows[].verdict' <<<"$output" | xargs)" "identical differs"
}

# configure JQ_FILTER: change the stand-in's configuration.
configure() {
  jq ".configurations[0] |= ($1)" configs/cc.json >changed
  mv changed configs/cc.json
}

# write_sequence NAME FILE...: the program of the flag set NAME writes the next FILE in each run.
write_sequence() {
  echo "echo >>counter; set -- ${*:2}; shift \$((\$(wc -l <counter) - 1)); cp \$1 results.bin" >"$K/$1.sh"
}

@test "every run is judged, and variation between runs is recorded" {
  sets stable:exact near:bounded late:bounded drifts:exact fails:bounded
  configure '.runs = 3'
  doubles 3ff0000000000001 $NAN $MINUS_ZERO $INF >$K/one-ulp
  doubles 3ff0000000000002 $NAN $MINUS_ZERO $INF >$K/two-ulps
  write_sequence stable given given given
  write_sequence near given one-ulp given
  write_sequence late one-ulp two-ulps two-ulps
  write_sequence drifts given given one-ulp
  write_sequence fails given given missing
  run -3 measure
  figures='[.verdict, .against_oracle.ulps, (.runs | .count, .distinct, .against_first.ulps)]'
  same "$(cell cc-stable "$figures")" '["not-refuted",0,3,1,0]'
  same "$(cell cc-near "$figures")" '["not-refuted",1,3,2,1]'
  same "$(cell cc-late "$figures")" '["refuted",2,3,2,1]'
  same "$(cell cc-late '.breaks | [.count, .got]')" '[1,"1.0000000000000004"]'
  same "$(cell cc-drifts "$figures")" '["refuted",1,3,2,1]'
  same "$(cell cc-fails .verdict)" '"crashed"'
  same "$(cell cc-stable .digest.sha256)" "\"$(sha256sum <$K/given | cut -c-64)\""
  contains "$output" "Results vary between runs of one program under cc-near (3 runs), in same."
  contains "$output" "No variation between runs was seen under: cc-stable (3 runs)."
  contains "$("$RCEC" report run --format csv --table variation)" "cc-near,same,3,2,4,1,1,2.22e-16"
  valid run run/run.json
}

@test "a baseline that varies between runs is not blamed on a flag" {
  sets given:exact far:bounded
  configure '.runs = 2'
  doubles 3ff0000000000002 $NAN $MINUS_ZERO $INF >$K/far
  rm $K/base
  write_sequence base given far
  run -0 measure
  same "$(cell cc-given .verdict) $(cell cc-far .verdict)" '"not-tested" "off-reference"'
  contains "$output" "the baseline's own results vary between runs: cc-given."
}

@test "compare sees a difference in a later run, calls it unstable, and names the devices" {
  sets moves:lossy
  configure '.runs = 2'
  write_sequence moves given given
  sed -i "s|given given|given '$PWD/second'|; 1i echo \"device: \$(cat '$PWD/device')\"" $K/moves.sh
  cp $K/given second
  echo 'Card <A>' >device
  run -0 measure
  contains "$output" "Devices on which kernels ran: Card <A>."
  mv run before
  doubles 0 0 0 0 >second
  echo 'Card B' >device
  measure
  run -1 "$RCEC" compare before run --json
  same "$(jq -c '.rows[] | [.verdict, (.differences[] | .reason, (.machine_changes[] | .what, .a, .b))]' <<<"$output")" \
    '["differs","unstable","device","Card <A>","Card B"]'
}

@test "more runs than fit in memory are refused" {
  sets base:exact
  configure '.runs = 1000'
  head -c $((8 * 20000)) /dev/zero >$K/given
  run -2 measure
  contains "$output" '1000 runs of the 20000 results of same exceed 16777216 results; lower "runs"'
}

@test "without a device the GPU rows are not-installed, and the reason names the device" {
  # The shipped probe runs the real query if nvcc is installed. No device is visible to it.
  mkdir bin
  printf '#!/bin/sh\necho "nvcc 1.0"\n' >bin/nvcc
  chmod +x bin/nvcc
  PATH=$PATH:$PWD/bin CUDA_VISIBLE_DEVICES=-1 run -0 "$RCEC" run e3 --only 'nvcc-*' --out run \
    --configs "$ROOT/configs" --corpora "$ROOT/corpora"
  same "$(jq -c '[.hypothesis, (.cells | map(.verdict) | unique[])]' run/run.json)" \
    '["undecided","not-installed"]'
  contains "$output" "fails its probe: no CUDA device was found: nvcc-atomic, "
  contains "$(cat run/report.md)" "| nvcc-fp8 | lossy | not-installed |"
}

@test "the shipped expectations name every flag set that has been run" {
  valid expect "$ROOT/configs/expected/e3.json"
  # shellcheck source=ci/setup.bash
  source "$ROOT/ci/setup.bash"
  same "$(configurations_of e3 "$ROOT"/configs/*.json | grep -v ^nvcc- | LC_ALL=C sort)" \
    "$(jq -r '.verdicts | keys[]' "$ROOT/configs/expected/e3.json")"
}
