import json
import sqlite3
from contextlib import closing

READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}


def only_reading(action, *details):
    return sqlite3.SQLITE_OK if action in READING else sqlite3.SQLITE_DENY


async def query_database(sql, path, max_rows=50):
    if any(word in sql.upper() for word in ("INSERT", "UPDATE", "DELETE", "DROP")):
        return "Error: only reading is allowed."
    try:
        with closing(sqlite3.connect(path)) as connection:
            connection.set_authorizer(only_reading)
            cursor = connection.execute(sql)
            if cursor.description is None:
                return "Error: send one SELECT statement."
            columns = [column[0] for column in cursor.description]
            rows = cursor.fetchmany(max_rows + 1)
    except sqlite3.Error as error:
        return f"Error: {error}"
    answer = {"columns": columns, "rows": rows[:max_rows], "truncated": len(rows) > max_rows}
    return json.dumps(answer, default=repr)
