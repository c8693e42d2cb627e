"""A database of one test's own, and loads into it."""

import json
from decimal import Decimal

import psycopg
from destination import Destination
from psycopg import sql
from psycopg.rows import dict_row
from psycopg.types.json import set_json_loads

set_json_loads(lambda text: json.loads(text, parse_float=Decimal))


class Database(Destination):
    def __init__(self, server, name):
        self.server, self.name, self.url = server, name, server.url(name)
        self.output = {"type": "postgres", "url": self.url}

    def query(self, statement, *values, **options):
        with psycopg.connect(
            self.url, autocommit=True, options="-c TimeZone=UTC", client_encoding="UTF8", **options
        ) as connection:
            cursor = connection.execute(statement, values or None)
            return cursor.fetchall() if cursor.description is not None else None

    def rows(self, table="events", order="1"):
        """Without their nulls."""
        statement = sql.SQL("SELECT * FROM {} ORDER BY " + order).format(sql.Identifier(*table.split("/")))
        rows = self.query(statement, row_factory=dict_row)
        return [{name: value for name, value in row.items() if value is not None} for row in rows]

    def columns(self, table="events"):
        return dict(
            self.query(
                "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute"
                " WHERE attrelid = quote_ident(%s)::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
                table,
            )
        )

    def tables(self):
        names = self.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1")
        return [name for (name,) in names if not name.startswith("_distributary_")]

    def count(self, table):
        return self.query(sql.SQL("SELECT count(*) FROM {}").format(sql.Identifier(table)))[0][0]

    def sessions(self, condition="true"):
        """The process ids of the program's sessions."""
        ours = "application_name = 'distributary' AND datname = current_database()"
        return [pid for (pid,) in self.query(f"SELECT pid FROM pg_stat_activity WHERE {ours} AND {condition}")]

    def forget(self):
        self.query("DROP SCHEMA public CASCADE")

    def drop(self, table):
        self.query(f"DROP TABLE {table}")
