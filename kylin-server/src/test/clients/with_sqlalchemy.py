"""Needs sqlalchemy, pandas and psycopg."""

import pandas
import sqlalchemy
from expected import ROW, same

types = sqlalchemy.create_engine("postgresql+psycopg:///types")
everything = sqlalchemy.Table("everything", sqlalchemy.MetaData(), autoload_with=types)
with types.connect() as connection:
    query = sqlalchemy.select(*(everything.c[name] for name in ROW))
    same(tuple(connection.execute(query.where(everything.c.d == ROW["d"]).limit(5)).one()), tuple(ROW.values()))
same([str(everything.c[name].type) for name in ("d", "l", "dc")], ["DATE", "BIGINT", "NUMERIC(10, 2)"])

sample = sqlalchemy.create_engine("postgresql+psycopg:///sample")
keys = sqlalchemy.inspect(sample).get_foreign_keys("dw_sales")
assert ("dim_region", ["regionid"]) in [(key["referred_table"], key["constrained_columns"]) for key in keys]

frame = pandas.read_sql("select date1, count(*) as sales, sum(price) as total from dw_sales group by date1", sample)
same(int(frame.sales.sum()), 20000)
same([str(frame.sales.dtype), str(frame.total.dtype)], ["int64", "float64"])
assert "Łódź" in set(pandas.read_sql_table("dim_region", sample).regionname)
