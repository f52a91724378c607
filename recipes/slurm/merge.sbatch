#!/bin/sh
#SBATCH --job-name=caseharden-merge
#SBATCH --kill-on-invalid-dep=yes
set -eu

# SQLite's locks are not safe on a network file system, so the job works on a copy on its own node.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
copy="$scratch/${PWD##*/}"
mkdir "$copy"
tar cf - --exclude=./.caseharden . | tar xf - -C "$copy"
caseharden merge-shards "$1"/shards/* --project "$copy" --out "$1/merged"
