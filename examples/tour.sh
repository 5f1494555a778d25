#!/bin/sh
# A tour of cera in a scratch repository, on an invented project. It stops if a step does not go as told.
set -eu

examples=$(cd "$(dirname "$0")" && pwd)
if [ -z "${CERA:-}" ]; then
  cargo build --locked --manifest-path "$examples/../Cargo.toml" --target-dir "$examples/../target"
  CERA=$examples/../target/debug/cera
fi
PATH=$(cd "$(dirname "$CERA")" && pwd):$PATH

scratch=$(mktemp -d)
if [ -n "${KEEP:-}" ]; then trap 'echo "Kept $scratch/invoicer"' EXIT; else trap 'rm -rf "$scratch"' EXIT; fi
# The tour needs none of your git settings, and changes none.
export GIT_CONFIG_GLOBAL="$scratch/gitconfig" GIT_CONFIG_NOSYSTEM=1
git config --global user.name "Example Author"
git config --global user.email author@example.com
git config --global init.defaultBranch main
cp -R "$examples/invoicer/drafts" "$scratch/drafts"
mkdir "$scratch/invoicer"
cd "$scratch/invoicer"

say() { printf '\n\n== %s\n' "$*"; }
run() {
  printf '\n$'
  for word; do
    case $word in *' '*) printf ' "%s"' "$word" ;; *) printf ' %s' "$word" ;; esac
  done
  printf '\n'
  "$@" 2>&1
}
refused() {
  status=0
  run "$@" || status=$?
  [ "$status" = 1 ] || { echo "That should have been refused." >&2; exit 1; }
}

say "Set up a project."
run cera init
cp -R "$examples/invoicer/src" src
git add src

say "Record two conversations. The first is committed with the code that it led to."
run cera checkpoint ../drafts/1-queue.md --with-staged
run cera checkpoint ../drafts/2-workers.md

say "What breaks if the assumption about load changes?"
run cera trace ASM-S01-001 --down

say "Months later, a conversation overturns it. The commit is refused."
run cera checkpoint ../drafts/3-webhooks.md --no-commit >/dev/null
refused git commit -m "Expect webhook traffic"

say "One decision still holds. The other does not, so what rests on that falls due in its turn."
run cera assess DEC-S01-001 --impact none --note "The table took 2,000 jobs a second in the replay"
run cera assess DEC-S02-001 --impact logical --note "One worker clears only 80 a second" --replace-with "Run six workers"
run cera assess DEC-S02-002 --impact deferred --note "Needs an alert on the backlog, not on one worker"

say "Now the commit is accepted, and what was put off stays in sight."
run git commit -q -m "Expect webhook traffic"
run cera status
run cera show DEC-S01-001
