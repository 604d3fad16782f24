import pytest


@pytest.fixture
def sc(spark):
    return spark.sparkContext
