package org.apache.spark.sql.firesteel

import scala.jdk.CollectionConverters._

import com.google.common.cache.CacheBuilder

import org.apache.spark.sql.{Row, SparkSession, classic}
import org.apache.spark.sql.catalyst.expressions.{ExprId, Literal, PythonFuncExpression, PythonUDF}
import org.apache.spark.sql.catalyst.plans.logical.{LocalRelation, LogicalPlan, UnresolvedHint}
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.catalyst.trees.TreePattern.UNRESOLVED_HINT
import org.apache.spark.sql.catalyst.types.DataTypeUtils
import org.apache.spark.sql.execution.{SQLExecution, SparkPlan}
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanHelper
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.types.StructType
import org.apache.spark.util.CollectionAccumulator

/** What `firesteel.report` asks for. It does so with a hint, which works through Spark Connect too. */
object Reports extends AdaptiveSparkPlanHelper {
  private val Hint = "firesteel_report"

  /** What executors tell of a kernel: how many rows left it, and why any of them could not use it. */
  final case class Tally(exits: SQLMetric, refusals: CollectionAccumulator[String])

  private final class Run(val execution: String, val tallies: Seq[Tally])
  private val lastRuns = CacheBuilder.newBuilder().maximumSize(4096).build[AnyRef, Run]()

  /** Spark Connect gives a UDF a new id each time that it is sent, so there it is known by its pickle. */
  private def keyOf(session: SparkSession, udf: PythonUDF, byPickle: Boolean): AnyRef =
    if (byPickle) (session.asInstanceOf[classic.SparkSession].sessionUUID, Digest.of(Seq(udf.func.command.toArray)))
    else udf.resultId

  def record(session: SparkSession, call: UdfCall, tally: Tally): Unit = synchronized {
    val execution = session.sparkContext.getLocalProperty(SQLExecution.EXECUTION_ID_KEY)
    for (udf <- call.chain; byPickle <- Seq(false, true)) {
      val key = keyOf(session, udf, byPickle)
      val sameQuery = Option(lastRuns.getIfPresent(key)).filter(run => execution != null && run.execution == execution)
      lastRuns.put(key, new Run(execution, sameQuery.toSeq.flatMap(_.tallies) :+ tally))
    }
  }

  final class Answer(session: SparkSession) extends Rule[LogicalPlan] {
    override def apply(plan: LogicalPlan): LogicalPlan =
      plan.resolveOperatorsWithPruning(_.containsPattern(UNRESOLVED_HINT)) {
        case UnresolvedHint(Hint, Seq(Literal(client, _)), query) if query.resolved =>
          val physical = session.sessionState.executePlan(query).executedPlan
          val rows = describe(physical, client.toString == "connect").distinctBy(_._1).map(_._2)
          val columns = StructType.fromDDL("name string, tier string, reason string, fallback_rows long")
          LocalRelation.fromExternalRows(DataTypeUtils.toAttributes(columns), rows)
      }

    private def describe(plan: SparkPlan, byPickle: Boolean): Seq[(ExprId, Row)] = {
      def inPython(udf: PythonFuncExpression, reason: String) = udf.resultId -> Row(udf.name, "python", reason, 0L)
      collectWithSubqueries(plan) {
        case native: CompiledUdfsExec =>
          native.calls.flatMap(_.chain).map(udf => udf.resultId -> ofKernel(udf, byPickle))
        case python: InterpretedUdfsExec =>
          python.calls.zip(python.reasons).flatMap { case (call, reason) => call.chain.map(inPython(_, reason)) }
        case cached: InMemoryTableScanExec => describe(cached.relation.cachedPlan, byPickle)
        case other =>
          other.expressions.flatMap(_.collect {
            case udf: PythonFuncExpression if !PythonUDF.isScalarPythonUDF(udf) =>
              inPython(udf, "it is not a scalar UDF")
          })
      }.reverse.flatten
    }

    private def ofKernel(udf: PythonUDF, byPickle: Boolean): Row = {
      val tallies = Option(lastRuns.getIfPresent(keyOf(session, udf, byPickle))).toSeq.flatMap(_.tallies)
      val refusal = tallies.flatMap(_.refusals.value.asScala).headOption
      Row(udf.name, if (refusal.isEmpty) "native" else "python", refusal.getOrElse(""), tallies.map(_.exits.value).sum)
    }
  }
}
