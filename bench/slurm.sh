#!/bin/sh
# Holds a Slurm array of four shards, one of which is killed and requeued, against a single run.
# At a built project's root, with caseharden on the PATH:
#
#     scripts/slurm bench/slurm.sh RESULTS amplify --effort 300
set -eu
submit="$(dirname "$0")/../recipes/slurm/submit.sh"
results=$1
shift

caseharden "$@" --quiet --out "$results/single" >/dev/null
# Each task has one core.
ids=$("$submit" 4 "$results" "$@" --jobs 1)
victim="${ids% *}_2"
until grep -q "Running\|Judging" "$results/shard-2.log" 2>/dev/null; do
    [ -n "$(squeue --noheader --jobs "$victim")" ] || exit 1
    sleep 0.1
done
scontrol requeue "$victim"
while [ -n "$(squeue --noheader)" ]; do sleep 0.5; done
scontrol show job "$victim" | grep -o 'Restarts=[0-9]*'

jq -s '
    def verdicts: [.mutants.items[] | [.module, .id, .verdict]];
    def kills: .mutants.killed_after - .mutants.killed_before;
    {
        mutants: .[0].mutants.total,
        same_verdicts: (map(verdicts) | .[0] == .[1]),
        kills: map(kills),
        proposals: map(.proposals | length),
        seconds: map(.timings.total_seconds),
        shard_seconds: .[1].shard_seconds,
        longest_over_mean: (.[1].shard_seconds | max * length / add)
    }' "$results/single/report.json" "$results/merged/report.json"
