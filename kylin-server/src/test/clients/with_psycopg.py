import threading

import psycopg
from expected import ROW, SELECT, same

with psycopg.connect(dbname="types") as connection:
    for binary in False, True:
        cursor = connection.cursor(binary=binary)
        for name, value in ROW.items():
            cursor.execute(f"{SELECT} where {name} = %s", [value], prepare=binary)
            same(cursor.fetchall(), [tuple(ROW.values())])
        same([column.name for column in cursor.description], list(ROW))
        same(cursor.execute(f"{SELECT} where i is null").fetchone()[1:], (None,) * (len(ROW) - 1))

    # Text has no type of its own, and so takes the column's.
    same(connection.execute("select sum(v) from everything where d > %s", ["2024-03-11"]).fetchone(), (6,))

    with connection.cursor("on the server") as cursor:
        cursor.execute("select i from everything where i < %s order by i", [5])
        same(cursor.fetchmany(1), [(ROW["i"],)])
        same(cursor.fetchall(), [(1,)])

    with connection.pipeline():
        cursors = [connection.execute("select %s + 1", [number]) for number in range(3)]
    same([cursor.fetchone() for cursor in cursors], [(1,), (2,), (3,)])

    try:
        with connection.transaction():
            connection.execute("select 1, nope from everything")
        raise AssertionError("An unknown column was accepted")
    except psycopg.errors.UndefinedColumn as error:
        same(error.diag.statement_position, "11")
    same(connection.execute("select 1").fetchone(), (1,))

    numbers = ", ".join(str(number) for number in range(200))
    threading.Timer(1, connection.cancel).start()
    try:
        connection.execute(
            f"with t(n) as (values {numbers}) select count(*) from t a, t b, t c, t d, t e"
            " where a.n + b.n + c.n + d.n + e.n = -1"
        )
        raise AssertionError("The query was not cancelled")
    except psycopg.errors.QueryCanceled:
        connection.rollback()
