# shellcheck shell=bash

# api METHOD PATH [CURL_OPTION...]. The token goes through a file, where no list of processes shows it.
api() {
    curl -fsS -X "$1" "$GITHUB_API_URL/$2" "${@:3}" -H 'Accept: application/vnd.github+json' \
        -H 'Content-Type: application/json' -H @"$headers"
}

headers=$(mktemp)
trap 'rm -f "$headers"' EXIT
printf 'Authorization: Bearer %s\n' "$TOKEN" >"$headers"
