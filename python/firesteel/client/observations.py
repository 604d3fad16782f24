"""DataFrame.observe: the metrics are a second query, which runs after the first action on the DataFrame."""

from typing import Any

from pyspark.errors import PySparkAssertionError
from pyspark.sql import Column
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.observation import Observation

from firesteel.client.errors import unsupported, wrong_type
from firesteel.client.patching import patch


class _Metrics:
    def __init__(self, observation: Observation, observed: Any, exprs: tuple[Column, ...]) -> None:
        self._observation = observation
        # Cached, so that both queries see the same rows and a UDF runs once.
        self._pending: tuple[Any, Any] | None = (observed.cache(), observed.agg(*exprs))
        observation._result = {}
        observation._error = unsupported("waiting in Observation.get for an action that has not ended")

    def __call__(self) -> None:
        if self._pending is not None:
            (observed, query), self._pending = self._pending, None
            self._observation._result = query.first().asDict()
            self._observation._error = None
            observed.unpersist()


@patch(DataFrame)
class _DataFrame(DataFrame):
    def observe(self, observation: Any, *exprs: Column) -> Any:
        if not isinstance(observation, Observation | str):
            raise wrong_type("observation", observation, "Observation or str")
        self.agg(*exprs)  # Checks them.
        if isinstance(observation, str):  # Only a listener in the JVM could read these.
            return self
        if observation._result is not None:
            raise PySparkAssertionError(errorClass="REUSE_OBSERVATION", messageParameters={})
        observed: Any = self.select("*")
        observed._plan.observations[str(id(observation))] = _Metrics(observation, observed, exprs)
        return observed
