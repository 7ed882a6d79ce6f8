#!/usr/bin/env bash
#SBATCH --job-name=rcec-shard
#SBATCH --cpus-per-task=2
#SBATCH --time=02:00:00
#SBATCH --requeue
# One task of the array that ci/slurm/submit makes. A task that is requeued goes on where it stopped.
# usage: shard.sbatch RCEC SHARDS OUT [ARGUMENT OF rcec run...]
set -euo pipefail
exec "$1" run --jobs "${SLURM_CPUS_PER_TASK:-1}" "${@:4}" --resume \
  --shard "$SLURM_ARRAY_TASK_ID/$2" --out "$3/shard-$SLURM_ARRAY_TASK_ID"
