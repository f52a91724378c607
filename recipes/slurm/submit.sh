#!/bin/sh
# Submits an array of shards and the job that merges them, and prints both ids. Run it at the
# project's root, on a file system that the nodes share:
#
#     submit.sh 4 /shared/results improve --effort 300
#
# The result is in the folder's `merged`. Give a partition or a time limit in SBATCH_PARTITION and the like.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
count=$1
mkdir -p "$2"
results=$(cd "$2" && pwd)
shift 2
rm -rf "$results/shards" "$results/merged"

array=$(sbatch --parsable --array="1-$count" --output="$results/shard-%a.log" "$here/shard.sbatch" "$results" "$@")
merge=$(sbatch --parsable --dependency="afterok:${array%%;*}" --output="$results/merge.log" "$here/merge.sbatch" "$results" "$@")
echo "${array%%;*} ${merge%%;*}"
