package org.apache.spark.sql.firesteel

import org.apache.spark.sql.catalyst.plans.QueryPlan
import org.apache.spark.sql.execution.{ExplainUtils, UnaryExecNode}

/** An operator whose line in `explain` and in the SQL tab gives the tier of each of its UDFs. */
trait DescribedUdfs extends UnaryExecNode {
  protected def notes: Seq[String]

  override def argString(maxFields: Int): String = notes.mkString("[", ", ", "]")

  override def verboseStringWithOperatorId(): String =
    s"""
      |$formattedNodeName
      |${ExplainUtils.generateFieldString("Input", child.output)}
      |""".stripMargin + QueryPlan.generateFieldString("UDFs", notes) + "\n"
}
