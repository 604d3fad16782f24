"""Each DataFrame is analysed when it is made, and later plans name it by a handle.

So a plan is sent once rather than with every query, and errors, views and settings bind when they do in classic Spark.
"""

from typing import Any, NoReturn

from pyspark.errors import AnalysisException, PySparkRuntimeError
from pyspark.sql.connect import proto
from pyspark.sql.connect.plan import CachedRelation, LocalRelation, LogicalPlan

from firesteel.client.channel import Client
from firesteel.client.columns import has_outer_reference
from firesteel.client.local_data import ListRelation
from firesteel.loader import native
from firesteel.worker.rows import arrow_stream

# The client wraps these in a DataFrame only to run them.
_ACTIONS = {"show_string", "html_string", "catalog"}


class Handle(LogicalPlan):
    def __init__(self, frame: native.Frame, plan: LogicalPlan) -> None:
        super().__init__(None)
        self.frame = frame
        self.is_local = isinstance(plan, LocalRelation | CachedRelation) and not isinstance(plan, ListRelation)
        self._root_plan_id = plan._plan_id
        self._observations = dict(plan.observations)

    @property
    def observations(self) -> dict[str, Any]:
        return self._observations

    def plan(self, session: Any) -> proto.Relation:
        relation = self._create_proto_relation()
        relation.cached_remote_relation.relation_id = self.frame.id
        return relation

    def __reduce__(self) -> NoReturn:
        raise PySparkRuntimeError(errorClass="CONTEXT_ONLY_VALID_ON_DRIVER", messageParameters={})


def analyzed(plan: LogicalPlan, client: Client) -> LogicalPlan:
    """A handle for `plan`, or else `plan` itself where it is no query of its own."""
    if isinstance(plan, Handle):
        return plan
    local_data = memoryview(b"")
    if isinstance(plan, LocalRelation) and plan._table is not None:
        local_data = arrow_stream(plan._table)
        relation = plan._create_proto_relation()
        relation.local_relation.CopyFrom(proto.LocalRelation(schema=plan._schema))
    else:
        relation = plan.plan(client)
    if relation.WhichOneof("rel_type") in _ACTIONS:
        return plan
    serialized = relation.SerializeToString()
    try:
        return Handle(client.service.analyze_frame(serialized, local_data, isinstance(plan, ListRelation)), plan)
    except AnalysisException:
        if has_outer_reference(serialized):
            return plan
        raise
