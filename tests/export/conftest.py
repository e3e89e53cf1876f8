"""Real databases. PostgreSQL is used only if COMBITREE_POSTGRESQL holds a connection string."""

import os
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import psycopg
import pytest

from combitree import export_sql

TYPES = {"b": "BOOLEAN", "i": "BIGINT", "f": "FLOAT8", "M": "TIMESTAMP", "m": "INTERVAL"}


class Database:
    def __init__(self, dialect, connection):
        self.dialect, self.connection = dialect, connection

    def store(self, frame, name="data"):
        """With a column `row_id`."""
        frame = frame.assign(row_id=np.arange(len(frame)))
        table = quoted(name)
        columns = ", ".join(f"{quoted(str(c))} {self._type(frame[c])}" for c in frame)
        self.connection.execute(f"DROP TABLE IF EXISTS {table}")
        self.connection.execute(f"CREATE TEMPORARY TABLE {table} ({columns})")
        rows = [list(map(self._cell, row)) for row in frame.astype(object).to_numpy()]
        if self.dialect == "postgresql":
            with self.connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        elif self.dialect == "duckdb":
            self.connection.register("given", frame)
            self.connection.execute(f"INSERT INTO {table} SELECT * FROM given")
        else:
            marks = ", ".join("?" * frame.shape[1])
            self.connection.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)

    def run(self, query):
        cursor = self.connection.execute(query)
        return pd.DataFrame(cursor.fetchall(), columns=[each[0] for each in cursor.description])

    def answers(self, model, frame=None, table="data"):
        if frame is not None:
            self.store(frame, table)
        found = self.run(export_sql(model, table, self.dialect, keep=["row_id"]))
        return found.sort_values("row_id").drop(columns="row_id").reset_index(drop=True)

    def _type(self, column):
        if isinstance(column.dtype, pd.DatetimeTZDtype):
            return "TIMESTAMPTZ"
        return TYPES.get(column.dtype.kind, "TEXT")

    def _cell(self, cell):
        if pd.isna(cell):
            return None
        return str(cell) if isinstance(cell, pd.Timestamp | pd.Timedelta) else cell


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


@pytest.fixture(scope="session", params=["sqlite", "duckdb", "postgresql"])
def database(request):
    if request.param == "sqlite":
        connection = sqlite3.connect(":memory:")
    elif request.param == "duckdb":
        connection = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    elif address := os.environ.get("COMBITREE_POSTGRESQL"):
        connection = psycopg.connect(address, autocommit=True)
    else:
        pytest.skip("COMBITREE_POSTGRESQL names no server")
    with closing(connection):
        yield Database(request.param, connection)
