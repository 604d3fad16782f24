"""Runs the scripts of tests/python/tables/scripts, in which a line is SQL, or Python after `>`."""

import functools
import re
import shutil
from pathlib import Path

from pyspark import StorageLevel
from pyspark.sql import functions as F

from support.recorded import answer_of, error_name

# What DESCRIBE tells of the moment or the machine.
UNREPEATABLE = {"Created Time", "Last Access", "Created By", "Owner", "Statistics"}
SETTINGS = ["spark.sql.ansi.enabled", "spark.sql.storeAssignmentPolicy", "spark.sql.sources.partitionOverwriteMode"]


def read_scripts(folder):
    """The lines of each script, by its file and its heading."""
    scripts = {}
    for path in sorted(folder.glob("*.txt")):
        for block in path.read_text(encoding="utf-8").split("\n\n"):
            heading, *lines = block.strip().splitlines()
            scripts[f"{path.stem}: {heading.removeprefix('# ')}"] = lines
    return scripts


class Script:
    def __init__(self, spark, data):
        self.spark = spark
        self.data = data
        self.warehouse = Path(spark.conf.get("spark.sql.warehouse.dir").removeprefix("file:"))
        self.names = {
            "spark": spark,
            "catalog": spark.catalog,
            "F": F,
            "StorageLevel": StorageLevel,
            "functools": functools,
            "DATA": str(data),
            "WAREHOUSE": str(self.warehouse),
            "files": self.folders_with_data,
            "level": lambda df: str(df.storageLevel),
        }

    def folders_with_data(self):
        return sorted({str(part.parent) for root in (self.warehouse, self.data) for part in root.rglob("part-*")})

    def run(self, line):
        if not line.startswith(">"):
            return self.spark.sql(line.replace("$DATA", str(self.data)))
        assignment = re.match(r"> (\w+) = (.*)", line)
        if assignment is None:
            return eval(line[2:], self.names)
        self.names[assignment[1]] = eval(assignment[2], self.names)
        return None

    def outcome(self, line):
        """The answer, and the error behind it if there is one."""
        failure = None
        try:
            answer = answer_of(self.run(line), ordered=line.startswith(("SHOW", "DESC")), digits=None)
        except Exception as error:
            answer, failure = {"error": error_name(error)}, error
        if line.startswith("DESC") and "rows" in answer:
            answer["rows"] = [row for row in answer["rows"] if row[0] not in UNREPEATABLE]
        return self.without_paths(answer), failure

    def without_paths(self, value):
        if isinstance(value, dict):
            return {key: self.without_paths(item) for key, item in value.items()}
        if isinstance(value, list):
            plain = [self.without_paths(item) for item in value]
            are_folders = all(isinstance(item, str) and item.startswith("$") for item in plain)
            return sorted(plain) if are_folders else plain
        if isinstance(value, str):
            return value.replace(str(self.warehouse), "$WAREHOUSE").replace(str(self.data), "$DATA")
        return value

    def clean_up(self):
        spark = self.spark
        spark.sql("USE default")
        spark.catalog.clearCache()
        for key in SETTINGS:
            spark.conf.unset(key)
        for database in spark.catalog.listDatabases():
            if database.name != "default":
                spark.sql(f"DROP DATABASE {database.name} CASCADE")
        for view in spark.sql("SHOW VIEWS").collect():
            spark.sql(f"DROP VIEW {view.viewName}")
        for table in spark.sql("SHOW TABLES").collect():
            spark.sql(f"DROP TABLE {table.tableName}")
        shutil.rmtree(self.warehouse, ignore_errors=True)
