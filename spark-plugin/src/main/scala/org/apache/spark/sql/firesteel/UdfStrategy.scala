package org.apache.spark.sql.firesteel

import scala.collection.mutable

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.logical.{Filter, LogicalPlan, Project, ReturnAnswer}
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution._
import org.apache.spark.sql.firesteel.Spark43.Evaluation
import org.apache.spark.sql.types.{ArrayType, MapType}

/**
 * Plans the operators into which Spark's optimizer has moved UDFs. So a kernel sees the rows that a worker would have
 * seen. What is above such an operator says which of its input columns need not be carried along.
 */
final class UdfStrategy(session: SparkSession, compiler: UdfCompiler) extends SparkStrategy {
  override def apply(plan: LogicalPlan): Seq[SparkPlan] = plan match {
    case ReturnAnswer(query) =>
      FileNameReaders.markUdfsBelow(query)
      Nil
    case _ if plan.isStreaming && Spark43.streamsWithoutBatches(plan) => Nil
    case Project(list, Filter(condition, udfs @ Evaluation(_, _, _, _))) =>
      Seq(ProjectExec(list, FilterExec(condition, evaluate(udfs, plan.references ++ condition.references))))
    case Project(list, udfs @ Evaluation(_, _, _, _)) => Seq(ProjectExec(list, evaluate(udfs, plan.references)))
    case Evaluation(_, _, _, _) =>
      val planned = evaluate(plan, plan.outputSet)
      Seq(if (planned.output.map(_.exprId) == plan.output.map(_.exprId)) planned else ProjectExec(plan.output, planned))
    case _ => Nil
  }

  private def evaluate(plan: LogicalPlan, needed: AttributeSet): SparkPlan = {
    val (udfs, results, evalType, child) = Evaluation.unapply(plan).get
    val calls = udfs.map(UdfCall)
    val verdicts =
      if (FileNameReaders.isMarked(plan)) calls.map(_ => scala.Left(FileNameReaders.Reason))
      else keepSharedArguments(calls, calls.map(compiler.compile(_, evalType, child.output, session.sparkContext)))
    val (native, python) = udfs.indices.partition(verdicts(_).isRight)

    var planned = planLater(child)
    if (native.nonEmpty) {
      val used = needed ++ AttributeSet(python.map(udfs))
      val kept = if (needed == plan.outputSet) child.output else child.output.filter(used.contains).distinct
      val (onColumns, input) = computeArguments(native.map(calls), kept, planned)
      planned = CompiledUdfsExec(onColumns, verdicts.flatMap(_.toOption), native.map(results), evalType, kept, input)
    }
    if (python.nonEmpty) {
      val inWorkers = Spark43.operator(python.map(udfs), python.map(results), evalType, planned)
      planned = InterpretedUdfsExec(verdicts.flatMap(_.left.toOption), inWorkers)
    }
    planned
  }

  /** Makes every argument a column. */
  private def computeArguments(calls: Seq[UdfCall], kept: Seq[Attribute], input: SparkPlan) = {
    val computed = mutable.ArrayBuffer[Alias]()
    val udfs = calls.map(_.mapArguments {
      case column: Attribute => column
      case value =>
        val alias = computed.find(_.child.semanticEquals(value)).getOrElse {
          computed.addOne(Alias(value, s"argument${computed.size}")()).last
        }
        alias.toAttribute
    })
    val columns = input.output.filter(AttributeSet(kept ++ udfs).contains) ++ computed
    if (computed.isEmpty) (udfs, input)
    else if (computed.forall(_.deterministic)) (udfs, ProjectExec(columns, input))
    else (udfs, UdfArgumentsExec(columns, input))
  }

  /** In a worker, a UDF sees what an earlier one did to a list or dict that both are given. Kernels have their own. */
  private def keepSharedArguments(calls: Seq[UdfCall], verdicts: Seq[Either[String, Kernel]]) = {
    val containers = for {
      (call, index) <- calls.zipWithIndex
      argument <- call.arguments
      if argument.value.dataType.existsRecursively(t => t.isInstanceOf[ArrayType] || t.isInstanceOf[MapType])
    } yield (argument.value.canonicalized, index)
    val sharing = containers.groupMap(_._1)(_._2).values.toSeq
    val result = verdicts.toArray
    for (writer <- calls.indices; users <- sharing if users.count(_ >= writer) > 1 && users.contains(writer)) {
      if (result(writer).flatMap(_.inspect(Native.mayChangeArguments)).getOrElse(true)) {
        for (user <- users if user >= writer && result(user).isRight) {
          result(user) = scala.Left("it shares a list or dict with another UDF, and one of them may change it")
        }
      }
    }
    result.toSeq
  }
}

/** input_file_name() and its kin say where the scan is, so they would show how far a kernel has read ahead. */
private object FileNameReaders {
  val Reason = "input_file_name() is called after it. Call that first, or use the column _metadata.file_path"
  private val Mark = TreeNodeTag[Unit]("firesteel.belowFileName")

  def markUdfsBelow(query: LogicalPlan): Unit =
    if (query.expressions.exists(_.exists(readsFile))) query.children.foreach(mark)
    else query.children.foreach(markUdfsBelow)

  def isMarked(plan: LogicalPlan): Boolean = plan.getTagValue(Mark).nonEmpty

  private def mark(input: LogicalPlan): Unit =
    input.foreach(plan => if (Evaluation.unapply(plan).nonEmpty) plan.setTagValue(Mark, ()))

  private def readsFile(expression: Expression): Boolean = expression match {
    case _: InputFileName | _: InputFileBlockStart | _: InputFileBlockLength => true
    case _ => false
  }
}

/** Takes out the step that makes rows of a scan's batches, where kernels are the next. */
object ReadBatchesDirectly extends ColumnarRule {
  override def postColumnarTransitions: Rule[SparkPlan] = new Rule[SparkPlan] {
    override def apply(plan: SparkPlan): SparkPlan = plan.transformUp {
      case udfs @ CompiledUdfsExec(_, _, _, _, _, ColumnarToRowExec(scan)) if udfs.canReadBatchesOf(scan) =>
        udfs.withNewChildren(Seq(scan))
    }
  }
}
