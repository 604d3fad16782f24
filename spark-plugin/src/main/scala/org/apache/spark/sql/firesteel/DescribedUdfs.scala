package org.apache.spark.sql.firesteel

import org.apache.spark.SparkContext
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

private object PluginJar {

  /** The jar may be on the driver's class path alone, or the script may have replaced `spark.jars`. */
  def ship(context: SparkContext): Unit = synchronized {
    if (!context.isLocal && !Spark43.jarsOfExecutors(context).contains(Native.jar.getName)) {
      context.addJar(Native.jar.toURI.toString)
    }
  }
}
