#!/bin/sh
#SBATCH --job-name=caseharden-shard
#SBATCH --requeue
#SBATCH --open-mode=append
set -eu
results=$1
shift

# SQLite's locks are not safe on a network file system, so the job works on a copy on its own node.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
copy="$scratch/${PWD##*/}"
mkdir "$copy"
tar cf - --exclude=./.caseharden . | tar xf - -C "$copy"
caseharden "$@" --project "$copy" --shard auto --out "$results/shards/$SLURM_ARRAY_TASK_ID"
