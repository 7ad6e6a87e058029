#!/usr/bin/env bash
# Times inserts into a table of twenty shops' orders, which one graph for each shop follows. It needs rrwd,
# psql and pgbench on the PATH, and drops the schemas that it makes.
#
#   RRWD_DSN=$(rrwd db url) bench/follow_graphs.sh
set -euo pipefail
dsn=${RRWD_DSN:?name a database}
shop=graphs_bench_$$
export PGOPTIONS="-c search_path=$shop -c client_min_messages=warning -c synchronous_commit=off"

sql() { psql "$dsn" -Xq -v ON_ERROR_STOP=1 "$@"; }
drop() { for schema in "$shop" "$shop"_{filtered,unfiltered}_{0..19}; do sql -c "DROP SCHEMA IF EXISTS $schema CASCADE"; done; }
trap drop EXIT

sql -c "CREATE SCHEMA $shop"
for table in plain filtered unfiltered; do
    sql -c "CREATE TABLE $table (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, shop int, order_id bigint, product_id bigint)" \
        -c "CREATE INDEX ON $table (order_id)"
done
# A sum can overflow, so the triggers do not test the second condition, and note every row.
for n in {0..19}; do
    rrwd follow "$shop.filtered" --schema "${shop}_filtered_$n" --basket order_id --item product_id --where "shop = $n" > /dev/null
    rrwd follow "$shop.unfiltered" --schema "${shop}_unfiltered_$n" --basket order_id --item product_id --where "shop + 0 = $n" > /dev/null
done

# The tables take turns, so that all meet the same noise.
echo "Milliseconds for one INSERT of 10,000 rows:"
for table in plain filtered unfiltered; do
    echo "INSERT INTO $table (shop, order_id, product_id) SELECT i / 5 % 20, i / 5, i % 997 FROM generate_series(1, 10000) AS i;"
done | pgbench -n -r -t 5 -f - "$dsn" | grep -oE '[0-9.]+ +[0-9]* +INSERT INTO [a-z]+' | awk '{ print $NF, $1 }'
