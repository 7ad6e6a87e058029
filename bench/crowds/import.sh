#!/usr/bin/env bash
# Times an import of messages beside its yardstick: \copy into a plain table, and a GIN full-text
# index. Both use scratch schemas of the database in RRWD_DSN. It needs rrwd, psql, jq and GNU time.
#
#   bench/crowds/import.sh MESSAGES.jsonl[.gz]
set -euo pipefail

schema=bench_crowds_$$
scratch=$(mktemp -d)
export PGOPTIONS=--client-min-messages=warning
psql=(psql --no-psqlrc --quiet --set ON_ERROR_STOP=on --dbname "$RRWD_DSN")
clean_up() {
    rm -r "$scratch"
    "${psql[@]}" -c "DROP SCHEMA IF EXISTS $schema, ${schema}_plain CASCADE"
}
trap clean_up EXIT

gzip -cdf "$1" >"$scratch/messages.jsonl"
jq -r '[.user, .time, .text] | @csv' "$scratch/messages.jsonl" >"$scratch/messages.csv"
"${psql[@]}" -c "CREATE SCHEMA ${schema}_plain; CREATE TABLE ${schema}_plain.messages (author text, at timestamptz, body text)"
env time -f 'yardstick: %e s' "${psql[@]}" <"$scratch/messages.csv" \
    -c "\\copy ${schema}_plain.messages FROM pstdin WITH (FORMAT csv)" \
    -c "CREATE INDEX ON ${schema}_plain.messages USING gin (to_tsvector('english', body))"
env time -f 'rrwd: %e s, %U s of its own CPU, peak %M KiB' rrwd --schema "$schema" --quiet import --as messages "$scratch/messages.jsonl"
