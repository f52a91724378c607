#!/bin/sh
#SBATCH --job-name=caseharden-merge
#SBATCH --kill-on-invalid-dep=yes
set -eu
results=$1
shift

# Of the shards' flags, it passes on those that are never taken from a report.
is_a_value=
for word; do
    shift
    case $is_a_value:${word%%=*} in
    yes:*) is_a_value= ;;
    :--build-arg | :--build-goal | :--jvm-arg | :--java-home | :--extra-classpath | :--allow | :-D)
        [ "$word" != "${word%%=*}" ] || is_a_value=yes
        ;;
    :-D*) ;;
    *) continue ;;
    esac
    set -- "$@" "$word"
done

# SQLite's locks are not safe on a network file system, so the job works on a copy on its own node.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
copy="$scratch/${PWD##*/}"
mkdir "$copy"
tar cf - --exclude=./.caseharden . | tar xf - -C "$copy"
caseharden merge-shards "$results"/shards/* --project "$copy" --out "$results/merged" "$@"
