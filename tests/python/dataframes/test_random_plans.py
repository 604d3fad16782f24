"""Random chains of steps, against the same steps on a list of dicts."""

import random

import pytest
from pyspark.sql import Window
from pyspark.sql import functions as F

MODULUS = 97


class Chain:
    """A DataFrame of longs and its rows in order, kept in step."""

    def __init__(self, spark, chance):
        self.chance = chance
        self.rows = [{"a": chance.randrange(6), "b": chance.randrange(50)} for _ in range(chance.randrange(1, 30))]
        self.frame = spark.createDataFrame([(row["a"], row["b"]) for row in self.rows], "a long, b long")

    def name(self):
        return self.chance.choice(self.frame.columns)

    def value(self, depth=2):
        """A column, and the function of a row that gives the same."""
        if depth == 0 or self.chance.random() < 0.2:
            name = self.name()
            return F.col(name), lambda row: row[name]
        (x, x_of), (y, y_of) = self.value(depth - 1), self.value(depth - 1)
        k = self.chance.randrange(1, 4)
        built_in = (x * k + y) % MODULUS, lambda row: (x_of(row) * k + y_of(row)) % MODULUS
        choice = (
            F.when(x > y, x - y).otherwise(y),
            lambda row: x_of(row) - y_of(row) if x_of(row) > y_of(row) else y_of(row),
        )
        compiled = F.udf(lambda n: n // k + 1, "long")(x), lambda row: x_of(row) // k + 1
        interpreted = F.udf(lambda m, n: eval("m ^ n"), "long")(x, y), lambda row: x_of(row) ^ y_of(row)
        return self.chance.choice([built_in, choice, compiled, interpreted])

    def define(self):
        name, (column, value_of) = self.chance.choice("abcd"), self.value()
        self.frame = self.frame.withColumn(name, column)
        self.rows = [row | {name: value_of(row)} for row in self.rows]

    def filter(self):
        column, value_of = self.value()
        self.frame = self.frame.filter(column % 4 != 0)
        self.rows = [row for row in self.rows if value_of(row) % 4]

    def select(self):
        names = self.chance.sample(self.frame.columns, self.chance.randint(1, len(self.frame.columns)))
        self.frame = self.frame.select(*names)
        self.rows = [{name: row[name] for name in names} for row in self.rows]

    def sort(self):
        column, value_of = self.value(1)
        self.frame = self.frame.orderBy(column.desc())
        self.rows.sort(key=lambda row: -value_of(row))

    def limit(self):
        count = self.chance.randrange(3, 20)
        self.frame, self.rows = self.frame.limit(count), self.rows[:count]

    def union(self):
        frame, rows = self.frame, self.rows
        self.filter()
        self.frame, self.rows = self.frame.union(frame), self.rows + rows

    def sort_by_all(self):
        """After a step that promises no order."""
        names = self.frame.columns
        self.frame = self.frame.orderBy(*names)
        self.rows.sort(key=lambda row: [row[name] for name in names])

    def join_with_totals(self):
        key, (column, value_of) = self.name(), self.value(1)
        if key == "e":
            return
        totals = self.frame.groupBy(key).agg(F.sum(column).alias("e"))
        self.frame = self.frame.drop("e").join(totals, key, self.chance.choice(["inner", "left", "full"]))
        rows = self.rows
        self.rows = [row | {"e": sum(value_of(other) for other in rows if other[key] == row[key])} for row in rows]
        self.sort_by_all()

    def rank(self):
        key, (column, value_of) = self.name(), self.value(1)
        self.frame = self.frame.withColumn("f", F.rank().over(Window.partitionBy(key).orderBy(column)).cast("long"))
        rows = self.rows
        self.rows = [
            row | {"f": 1 + sum(o[key] == row[key] and value_of(o) < value_of(row) for o in rows)} for row in rows
        ]
        self.sort_by_all()

    def distinct(self):
        self.frame = self.frame.distinct()
        self.rows = list({tuple(sorted(row.items())): row for row in self.rows}.values())
        self.sort_by_all()


STEPS = [Chain.define] * 4 + [Chain.filter] * 2
STEPS += [Chain.select, Chain.sort, Chain.limit, Chain.union, Chain.join_with_totals, Chain.rank, Chain.distinct]


@pytest.mark.parametrize("seed", range(60))
def test_a_chain_gives_what_lists_give(spark, seed):
    chance = random.Random(seed)
    chain = Chain(spark, chance)
    for step in chance.choices(STEPS, k=chance.randint(2, 8)):
        step(chain)
    assert [row.asDict() for row in chain.frame.collect()] == chain.rows
