package org.apache.spark.sql.firesteel

import org.apache.spark.TaskContext
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, NamedExpression, UnsafeProjection}
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}

/**
 * A projection for arguments such as rand(1). Spark seeds a UDF's arguments with the number of the task, and
 * ProjectExec would do so with that of the partition. The two differ below a union or coalesce.
 */
case class UdfArgumentsExec(columns: Seq[NamedExpression], child: SparkPlan) extends UnaryExecNode {
  override def output: Seq[Attribute] = columns.map(_.toAttribute)

  override protected def doExecute(): RDD[InternalRow] = {
    val (expressions, input) = (columns, child.output)
    child.execute().mapPartitionsInternal { rows =>
      val project = UnsafeProjection.create(expressions, input)
      project.initialize(TaskContext.getPartitionId())
      rows.map(project)
    }
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}
