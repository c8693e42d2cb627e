"""A Unity catalog of one test's own. The program reaches it through a relay, which can play Databricks."""

import uuid

from fake_server import Relay


class Catalog(Relay):
    def __init__(self, unity):
        super().__init__(unity.endpoint)
        self.call, self.name = unity.call, f"test_{uuid.uuid4().hex}"
        self.environment = {"DATABRICKS_HOST": self.endpoint}
        self.call("POST", "catalogs", name=self.name)

    def table(self, name):
        return self.call("GET", f"tables/{self.name}.{name}")

    def location(self, name):
        return self.table(name)["storage_location"]

    def contents(self):
        def names(kind, more=""):
            return sorted(item["name"] for item in self.call("GET", f"{kind}?catalog_name={self.name}{more}")[kind])

        return {schema: names("tables", f"&schema_name={schema}") for schema in names("schemas")}

    def add_foreign_table(self, schema, name):
        if schema not in self.contents():
            self.call("POST", "schemas", name=schema, catalog_name=self.name)
        about = {"name": name, "catalog_name": self.name, "schema_name": schema, "columns": []}
        about |= {"table_type": "EXTERNAL", "data_source_format": "DELTA", "storage_location": "s3://theirs/table"}
        self.call("POST", "tables", **about)

    def changes(self):
        return [request for request in self.requests if request.method != "GET"]
