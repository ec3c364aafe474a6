import os

import pyodbc
from expected import ROW, SELECT, same


def connect(database, options=""):
    return pyodbc.connect(
        "Driver=PostgreSQL Unicode;Server={PGHOST};Port={PGPORT};Uid={PGUSER};Pwd={PGPASSWORD};".format(**os.environ)
        + f"Database={database};BoolsAsChar=0;{options}"
    )


for options in "", "UseDeclareFetch=1;Fetch=2":
    cursor = connect("types", options).cursor()
    # With cursors, the driver writes a decimal into the SQL as text, which may have 19 digits before its point.
    for name in ROW.keys() - {"wide"}:
        rows = cursor.execute(f"{SELECT} where {name} = ?", ROW[name]).fetchall()
        same([tuple(row) for row in rows], [tuple(ROW.values())])
    same([column[0] for column in cursor.description], list(ROW))

    cursor.execute("select {fn year(d)}, {fn ucase(c)} from everything where d >= {d '2024-03-10'} order by c nulls last")
    same([tuple(row) for row in cursor], [(2024, "A"), (2024, "ABC"), (2024, None)])

cursor = connect("sample").cursor()
assert ("kylin_sample", "dw_sales") in [(row.table_schem, row.table_name) for row in cursor.tables()]
types = {row.column_name: row.type_name for row in cursor.columns(table="dw_sales")}
same([types["date1"], types["price"], types["regionid"]], ["date", "numeric", "int4"])
same([row.column_name for row in cursor.primaryKeys("dim_region")], ["regionid"])
assert "dim_region" in [row.pktable_name for row in cursor.foreignKeys(foreignTable="dw_sales")]
same(cursor.execute("select count(*) from dw_sales").fetchval(), 20000)
