#!/usr/bin/env bats
# The gauges of the benchmarks.
load common

# The peak of the command in MB, as a process that holds 200 MB itself weighs it.
weigh() {
  PYTHONPATH=$ROOT/ci/bench python3 -B - "$@" <<'END'
import pathlib, sys, timing
held = b"x" * (200 * timing.MB)
print(timing.weigh(sys.argv[1:], pathlib.Path.cwd(), status=0).peak_bytes // timing.MB)
END
}

@test "a command's peak memory is its own, and not that of the benchmark" {
  run -0 weigh true
  ((output < 20))
  run -0 weigh sh -c 'dd if=/dev/zero of=/dev/null bs=60MB count=1 iflag=fullblock; true'
  ((output >= 60 && output < 80))
}

# summarize TARGET SAMPLE...: print the median, the ends of its interval, and whether it is met.
summarize() {
  PYTHONPATH=$ROOT/ci/bench python3 -B -c 'import interval, sys
result = interval.summarize_samples("", map(float, sys.argv[2:]), "", sys.argv[1], "")
print(*(f"{number:g}" for number in (result.value, *result.interval)), result.met)' "$@"
}

@test "a target inside the interval is neither met nor missed" {
  same "$(summarize 'at most 10' 8.8 3.3 17.7)" "8.8 3.3 17.7 None"
  same "$(summarize 'at most 10' 8 9 10)" "9 8 10 True"
  same "$(summarize 'under 10' 10 11 12)" "11 10 12 False"
  same "$(summarize 'at least 2' 1 2 3 4 5 6 7 8)" "4.5 1 8 None"
  same "$(summarize 'at least 2' 1 2 3 4 5 6 7 8 9)" "5 2 8 True"
  same "$(summarize '' 1 2 3)" "2 1 3 None"
}
