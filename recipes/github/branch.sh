#!/usr/bin/env bash
# Makes $BRANCH the checked-out commit plus $FOLDER's tests, and keeps one pull request open for it.
set -euo pipefail
# shellcheck source=recipes/github/api.sh
. "$(dirname "$0")/api.sh"

export GIT_AUTHOR_NAME=caseharden GIT_AUTHOR_EMAIL=caseharden@example.invalid
export GIT_COMMITTER_NAME=$GIT_AUTHOR_NAME GIT_COMMITTER_EMAIL=$GIT_AUTHOR_EMAIL
prefix=$(git rev-parse --show-prefix)
cd "$(git rev-parse --show-toplevel)"

if [ ! -f "$FOLDER/tests.patch" ] || [ "$BRANCH" = "$GITHUB_REF_NAME" ]; then
    echo "::error::publish: branch needs a command that proposes tests, and a branch of its own."
    exit 2
fi
earlier=$(git ls-remote origin "refs/heads/$BRANCH" | cut -f1)
if [ -n "$earlier" ]; then
    git fetch -q origin "refs/heads/$BRANCH"
    if [ "$(git log -1 --format=%ce "$earlier")" != "$GIT_COMMITTER_EMAIL" ]; then
        echo "::warning::Someone has committed to $BRANCH, so it is left alone until it is deleted."
        exit 0
    fi
fi
push() {
    git push -q --force-with-lease="refs/heads/$BRANCH:$earlier" origin "$1:refs/heads/$BRANCH"
}
if [ ! -s "$FOLDER/tests.patch" ]; then
    # Deleting the branch closes its pull request.
    [ -z "$earlier" ] || push ''
    exit 0
fi

# With an index of its own, the commit gets nothing else that the build has left in the checkout.
tree=$(
    export GIT_INDEX_FILE="$FOLDER/index"
    git read-tree HEAD && git apply --cached --directory="$prefix" "$FOLDER/tests.patch" && git write-tree
)
title='Add tests for faults that the suite misses'
if [ -z "$earlier" ] || [ "$tree" != "$(git rev-parse "$earlier^{tree}")" ]; then
    commit=$(git commit-tree -p HEAD -m "$title" "$tree")
    push "$commit"
fi

pulls="repos/$GITHUB_REPOSITORY/pulls"
open=$(api GET "$pulls" -G --data-urlencode "head=${GITHUB_REPOSITORY%%/*}:$BRANCH" -d state=open | jq -r '.[0].number // ""')
if [ -n "$open" ]; then
    jq -Rs '{body: .}' "$FOLDER/summary.md" | api PATCH "$pulls/$open" --data-binary @- >/dev/null
else
    jq -Rs --arg title "$title" --arg head "$BRANCH" --arg base "$GITHUB_REF_NAME" \
        '{title: $title, head: $head, base: $base, body: .}' "$FOLDER/summary.md" |
        api POST "$pulls" --data-binary @- >/dev/null
fi
