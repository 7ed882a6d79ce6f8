#!/usr/bin/env bash
#SBATCH --job-name=rcec-merge
#SBATCH --time=00:10:00
# Joins the shards that finished. If one did not, rcec names it and the job fails.
# usage: merge.sbatch RCEC OUT
set -euo pipefail
shopt -s nullglob
"$1" merge "$2"/shard-*/run.json --out "$2/run" || status=$?
# A conformance suite that fails still has its record.
[[ ! -e $2/run/run.json ]] || "$1" bundle "$2/run"
exit "${status:-0}"
