# What a check's record must keep when the code is restructured: all but hashes, times, counts of
# builds, and what noise decides.
def is_noise: .input | IN("nondeterministic", "threads");
{
  verdict, varied,
  keys: keys,
  not_varied: [.not_varied[].input],
  artifacts: [.artifacts[].path],
  causes: [.causes[] | select(.status == "confirmed" and (is_noise | not)) | {
    input, artifacts, fix, detail, only_with,
    value_in_bytes: .proof.value_in_bytes,
    remedies: [.remedies[]? | {name, outcome}],
    first_root: (.roots[0] | {kind, path})
  } | del(.[] | select(. == null or . == []))]
}
