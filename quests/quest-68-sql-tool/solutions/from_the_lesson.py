# Model-written from the downloaded folder alone, without sight of the checks. Nothing corrected.
import json
import sqlite3

ALLOWED = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
)


def authorizer(action, *details):
    return sqlite3.SQLITE_OK if action in ALLOWED else sqlite3.SQLITE_DENY


async def query_database(sql, path, max_rows=50):
    connection = sqlite3.connect(path)
    connection.set_authorizer(authorizer)
    try:
        cursor = connection.execute(sql)
        if cursor.description is None:
            return "Error: there is no statement."
        rows = cursor.fetchmany(max_rows + 1)
        answer = {
            "columns": [column[0] for column in cursor.description],
            "rows": rows[:max_rows],
            "truncated": len(rows) > max_rows,
        }
        return json.dumps(answer, default=repr)
    except sqlite3.Error as error:
        return f"Error: {error}"
    finally:
        connection.close()
