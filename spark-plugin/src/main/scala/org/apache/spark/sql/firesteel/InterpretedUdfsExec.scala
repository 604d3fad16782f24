package org.apache.spark.sql.firesteel

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.python.EvalPythonExec

/** Stands above Spark's own operator for UDFs, and says why each of them is not compiled. */
case class InterpretedUdfsExec(reasons: Seq[String], child: SparkPlan) extends UnaryExecNode with DescribedUdfs {
  def calls: Seq[UdfCall] =
    child.collectFirst { case python: EvalPythonExec => python.udfs.map(UdfCall) }.getOrElse(Nil)

  override def output: Seq[Attribute] = child.output

  override protected def notes: Seq[String] = calls.lazyZip(reasons).map((call, why) => s"${call.name}: python ($why)")

  override protected def doExecute(): RDD[InternalRow] = {
    PluginJar.ship(sparkContext)
    child.execute().mapPartitionsInternal(Advice.explainFailures)
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}
