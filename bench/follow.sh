#!/usr/bin/env bash
# Times the first load of 'rrwd follow' on ROWS order lines, and what its triggers cost a one-row
# insert. It needs rrwd, psql and pgbench on the PATH, and drops the two schemas that it makes.
#
#   RRWD_DSN=$(rrwd db url) bench/follow.sh 30000000
set -euo pipefail
rows=${1:?give the number of rows}
dsn=${RRWD_DSN:?name a database}
shop=follow_bench_$$
export RRWD_SCHEMA=${shop}_graph PGOPTIONS="-c search_path=$shop -c client_min_messages=warning"

sql() { psql "$dsn" -Xq -v ON_ERROR_STOP=1 "$@"; }
trap 'sql -c "DROP SCHEMA IF EXISTS $RRWD_SCHEMA, $shop CASCADE"' EXIT

# Orders have five lines. Each draws from one of 1,000 aisles of 100 products, favouring the first.
sql <<SQL
CREATE SCHEMA $shop;
CREATE TABLE followed (id bigint GENERATED ALWAYS AS IDENTITY, order_id bigint NOT NULL, product_id bigint NOT NULL);
DO 'BEGIN PERFORM setseed(0); END';
INSERT INTO followed (order_id, product_id)
SELECT i / 5, abs(hashint8(i / 5)::bigint) % 1000 * 100 + floor(100 * random() ^ 2) FROM generate_series(0::bigint, $rows - 1) AS i;
ALTER TABLE followed ADD PRIMARY KEY (id);
CREATE INDEX ON followed (order_id);
VACUUM ANALYZE followed;
SQL

echo "First load of $rows rows:"
time rrwd follow "$shop.followed" --basket order_id --item product_id

# The two tables take turns within one run, so that both meet the same noise.
sql -c "CREATE TABLE plain (LIKE followed INCLUDING ALL)"
for mode in simple prepared; do
    for commit in on off; do
        PGOPTIONS+=" -c synchronous_commit=$commit" pgbench -n -r -t 5000 -M $mode -D order="$rows" -f - "$dsn" <<'SQL' |
\set order :order + random(0, 1)
INSERT INTO plain (order_id, product_id) VALUES (:order, 1);
INSERT INTO followed (order_id, product_id) VALUES (:order, 1);
SQL
            awk -v label="$mode statements, synchronous_commit $commit" '
                /INTO plain/ { plain = $1 }
                /INTO followed/ { printf "%s: %s ms plain, %s ms followed, ratio %.2f\n", label, plain, $1, $1 / plain }'
    done
done

for table in plain followed; do
    echo "One INSERT of 100,000 rows into $table:"
    sql -c '\timing' -c "INSERT INTO $table (order_id, product_id) SELECT -1 - i / 5, i / 5 % 1000 * 100 + i % 7 FROM generate_series(0, 99999) AS i"
done

echo "The update after those inserts:"
rrwd update
