#!/usr/bin/env bash
# Puts $FOLDER's summary into this job's one comment on $PULL_REQUEST.
set -euo pipefail
# shellcheck source=recipes/github/api.sh
. "$(dirname "$0")/api.sh"

mark="<!-- caseharden $(printf %s "$KEY" | cksum | cut -d' ' -f1) -->"
issues="repos/$GITHUB_REPOSITORY/issues"
# Anyone can write the mark. An app's token has no user, and its comments are a bot's.
login=$(api GET user 2>/dev/null | jq -r .login) || login=

own=
page=1
while [ -z "$own" ]; do
    comments=$(api GET "$issues/$PULL_REQUEST/comments?per_page=100&page=$page")
    own=$(jq -r --arg mark "$mark" --arg login "$login" 'map(select((.body | startswith($mark))
        and (if $login == "" then .user.type == "Bot" else .user.login == $login end))) | .[0].id // ""' <<<"$comments")
    [ "$(jq length <<<"$comments")" = 100 ] || break
    page=$((page + 1))
done

if [ -n "$own" ]; then
    set -- PATCH "$issues/comments/$own"
else
    set -- POST "$issues/$PULL_REQUEST/comments"
fi
jq -Rs --arg mark "$mark" '{body: ($mark + "\n" + .)}' "$FOLDER/summary.md" | api "$@" --data-binary @- >/dev/null ||
    echo "::warning::The comment was refused, as it is for a fork or without pull-requests: write. The job's summary has its text."
