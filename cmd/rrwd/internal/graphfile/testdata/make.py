"""Writes the files of this folder with the tools that people use. Needs openpyxl, xlsxwriter, pandas, pyarrow and zstd."""

import bz2
import datetime as dt
import decimal
import lzma
import pathlib
import subprocess
import uuid

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter

edges = b"source,target\na,b\nb,c\n"
pathlib.Path("edges.csv.bz2").write_bytes(bz2.compress(edges))
pathlib.Path("edges.csv.xz").write_bytes(lzma.compress(edges))
pathlib.Path("edges.csv.zst").write_bytes(subprocess.check_output(["zstd"], input=edges))

noon = dt.datetime(2024, 2, 1, 12, 30, 15)
book = openpyxl.Workbook()
book.active.title = "Notes"
book.active.append(["Orders of February"])
sheet = book.create_sheet("Orders")
sheet.append(["order_id", "product", "date"])
sheet.append([5123456789012, "tea", noon])
sheet.append([4111111111111111, 123, noon.date()])
sheet.append([])
sheet.append([4111111111111112, "0071", noon])
sheet["A2"].number_format = "0.00E+00"
sheet["B3"].number_format = "00000"
sheet["B5"].number_format = sheet["C2"].number_format = "mm-dd-yy"
sheet["C5"].number_format = "[$-407]d/\\ mmm/;@"
book.create_sheet("Empty")
book.save("orders.xlsx")

with xlsxwriter.Workbook("mac.xlsx", {"date_1904": True}) as book:
    sheet = book.add_worksheet("Orders")
    sheet.write_row(0, 0, ["order_id", "product", "date", "source", "target", "weight"])
    sheet.write_row(1, 0, [1, "tea"])
    sheet.write(1, 2, noon, book.add_format({"num_format": 22}))
    sheet.write_row(1, 3, ["a", "b"])
    sheet.write_formula(1, 5, "=1/8", book.add_format({"num_format": "0%"}), 0.125)
    hidden = book.add_worksheet("Lists")
    hidden.write(0, 0, "x")
    hidden.hide()

pd.DataFrame(
    {"order_id": [17850.0, 1e15], "product": pd.Categorical(["tea", "cake"]), "time": pd.Timestamp("2024-02-01 13:30:15", tz="Europe/Berlin")},
    index=[7, 3],
).to_parquet("orders.parquet")

one = decimal.Decimal("1.250")
types = {
    "source": ["a"],
    "small": pa.array([one], pa.decimal128(5, 3)),
    "negative": pa.array([-one], pa.decimal128(30, 3)),
    "unsigned": pa.array([2**64 - 1], pa.uint64()),
    "unsigned32": pa.array([2**32 - 1], pa.uint32()),
    "signed": pa.array([-5], pa.int8()),
    "single": pa.array([0.1], pa.float32()),
    "flag": [True],
    "day": [noon.date()],
    "clock": pa.array([noon.time()], pa.time32("ms")),
    "millis": pa.array([noon], pa.timestamp("ms")),
    "uuid": pa.array([uuid.UUID(int=1).bytes], pa.uuid()),
    "bytes": [b"\xff\x00"],
    "user": [{"name": "ana", "place": {"city": "Oslo"}}],
    "tags": [["x", None, 'y"']],
    "lines": [[{"sku": 1, "count": 2}, {"sku": 3, "count": 4}]],
    "single_field": [[{"sku": 1}]],
    "extra": pa.array([[("k", "v")]], pa.map_(pa.string(), pa.string())),
}
pq.write_table(pa.table(types), "types.parquet", compression="zstd", store_schema=False, write_statistics=False)
spark = pa.table({"order_id": [1], "product": ["tea"], "time": [noon], "price": types["small"]})
pq.write_table(spark, "spark.parquet", flavor="spark", compression="gzip", store_decimal_as_integer=True, store_schema=False)
