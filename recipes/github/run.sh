#!/usr/bin/env bash
# Runs $COMMAND and writes its reports. A missed bar is left in the step's output, so that they are published first.
set -euo pipefail

case $PUBLISH in
comment | branch | none) ;;
*)
    echo "::error::The input publish is comment, branch or none."
    exit 2
    ;;
esac
read -r -d '' -a words <<<"${COMMAND:-improve ${GITHUB_BASE_REF:+--since=origin/$GITHUB_BASE_REF}}" || true
folder=$(mktemp -d "$RUNNER_TEMP/caseharden.XXXXXX")

# What the project's code prints must not be read as a workflow command.
pause=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$pause"
status=0
"$BINARY" "${words[@]}" --out "$folder" || status=$?
echo "::$pause::"
case $status in
0 | 1 | 4) ;;
*) exit "$status" ;;
esac

for format in markdown sarif junit; do
    "$BINARY" report --run "$folder" --format "$format" --out "$folder" >/dev/null
done
"$BINARY" report --run "$folder" --format github
cat "$folder/summary.md" >>"$GITHUB_STEP_SUMMARY"
printf 'folder=%s\nstatus=%s\n' "$folder" "$status" >>"$GITHUB_OUTPUT"
