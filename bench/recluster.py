"""Yardstick R: export the table that load.sql made, cluster it, and write the result back.

    RRWD_DSN=... python recluster.py SCHEMA [plm|leiden]

Prints the seconds that this took, not counting the start of Python and its imports.
"""

import os
import subprocess
import sys
import time

import igraph
import networkit
import numpy as np
import psycopg
from psycopg import sql

# PostgreSQL's binary COPY format: a header, rows of a field count and sized fields, and a trailer.
HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
TRAILER = b"\xff\xff"


def row_type(**fields: str) -> np.dtype:
    columns = [("fields", ">i2")]
    for name, kind in fields.items():
        columns += [(name + "_size", ">i4"), (name, kind)]
    return np.dtype(columns)


def export(dsn: str, schema: str) -> np.ndarray:
    # psql, since a driver would make a Python call for every row.
    table = sql.Identifier(schema, "plain_edges").as_string()
    command = ["psql", "--no-psqlrc", "--dbname", dsn, "--command", f"COPY {table} TO STDOUT (FORMAT binary)"]
    data = memoryview(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return np.frombuffer(data[len(HEADER) : -len(TRAILER)], row_type(source=">i8", target=">i8", weight=">f8"))


def cluster(edges: np.ndarray, method: str) -> np.ndarray:
    source, target = edges["source"].astype(np.uint64), edges["target"].astype(np.uint64)
    weight = edges["weight"].astype(np.float64)
    n = int(max(source.max(), target.max())) + 1
    if method == "leiden":
        graph = igraph.Graph(n=n, edges=np.column_stack([source, target]).astype(np.int64))
        return np.array(graph.community_leiden("modularity", weights=weight).membership)
    graph = networkit.GraphFromCoo((weight, (source, target)), n=n, weighted=True)
    return np.array(networkit.community.PLM(graph).run().getPartition().getVector())


def write_back(dsn: str, schema: str, membership: np.ndarray) -> None:
    rows = np.zeros(len(membership), row_type(vertex=">i8", community=">i8"))
    rows["fields"], rows["vertex_size"], rows["community_size"] = 2, 8, 8
    rows["vertex"], rows["community"] = np.arange(len(membership)), membership
    table = sql.Identifier(schema, "plain_communities")
    with psycopg.connect(dsn) as connection:
        connection.execute(sql.SQL("DROP TABLE IF EXISTS {}").format(table))
        connection.execute(sql.SQL("CREATE TABLE {} (vertex bigint, community bigint)").format(table))
        with connection.cursor().copy(sql.SQL("COPY {} FROM STDIN (FORMAT binary)").format(table)) as copy:
            copy.write(HEADER + rows.tobytes() + TRAILER)
        connection.execute(sql.SQL("ALTER TABLE {} ADD PRIMARY KEY (vertex)").format(table))


def main() -> None:
    dsn, schema = os.environ["RRWD_DSN"], sys.argv[1]
    method = sys.argv[2] if len(sys.argv) > 2 else "plm"
    started = time.perf_counter()
    write_back(dsn, schema, cluster(export(dsn, schema), method))
    print(time.perf_counter() - started)


if __name__ == "__main__":
    main()
