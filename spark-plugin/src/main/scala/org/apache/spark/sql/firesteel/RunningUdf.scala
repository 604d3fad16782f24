package org.apache.spark.sql.firesteel

import scala.collection.mutable

import org.apache.spark.TaskContext
import org.apache.spark.api.python.{PythonException, PythonFunction}
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow
import org.apache.spark.sql.types.DataType

/** One UDF on one partition: its kernel, and the rows that have left it and wait for Python. */
private final class RunningUdf(recipe: RunningUdf.Recipe, inputs: Seq[PackedColumn], task: TaskContext) {
  private val arguments = recipe.arguments.map(inputs)
  private val columnsForPython = recipe.arguments.distinct.map(inputs).toArray
  private lazy val kernel = {
    val started = recipe.kernel.start(recipe.functions, recipe.isAuto, task)
    started.left.foreach(reason => recipe.tally.refusals.add(s"on an executor, $reason"))
    opened = started.toOption
    opened
  }
  private var opened: Option[KernelTask] = None

  private val unanswered = mutable.Queue[InternalRow]()
  private var answersDue = 0
  private var answers: Iterator[InternalRow] = Iterator.empty
  private var conversation: Option[Spark43.Subtask] = None
  private var failure: Option[PythonException] = None
  private var suspects = 0 // the first so many unanswered rows, one of which caused `failure`

  /** Whether the next answer would start a worker, which had better get many rows at once. */
  def isGathering: Boolean = answersDue == 0 && unanswered.nonEmpty

  /** Runs on the rows that the inputs hold. Gives whether any has exited. */
  def run(rows: Int, result: PackedColumn): Boolean = {
    val exits = kernel match {
      case Some(native) => native.run(arguments, rows, result)
      case None =>
        result.reset(rows)
        result.exitAll(rows)
        rows
    }
    recipe.tally.exits.add(exits.toLong)
    if (exits > 0) {
      for (row <- 0 until rows if result.hasExited(row)) {
        unanswered += new GenericInternalRow(columnsForPython.map(column => InternalRow.copyValue(column.get(row))))
      }
    }
    exits > 0
  }

  /** Puts Python's results in the place of the rows that exited. Rows must be asked for in order. */
  def answer(result: PackedColumn, from: Int, until: Int): Unit = Advice.explaining {
    result.dropPutData()
    val exited = (from until until).filter(result.hasExited)
    for (i <- exited.indices) {
      awaitAnswer(exited.size - i)
      result.putFrom(exited(i), answers.next(), 0)
      val _ = unanswered.dequeue()
      answersDue -= 1
      if (answersDue == 0) {
        answers.foreach(_ => ()) // Accumulators follow the last row.
        endConversation()
      }
      for (error <- failure) {
        suspects -= 1
        if (suspects == 0) throw error // It did not recur, but the worker's accumulators were lost with it.
      }
    }
  }

  /**
   * A worker's batch fails as a whole, and may hold rows that the query will never ask for. After such a failure, only
   * the rows that are `needed` now are sent.
   */
  private def awaitAnswer(needed: Int): Unit =
    try {
      if (answersDue == 0) send(if (failure.isEmpty) unanswered.size else needed)
      if (!answers.hasNext) throw new IllegalStateException("A Python worker did not answer for each row.")
    } catch {
      case error: PythonException if answersDue > needed =>
        failure = Some(error)
        suspects = answersDue
        answersDue = 0
        endConversation()
        awaitAnswer(needed)
    }

  private def send(count: Int): Unit = {
    val (rows, subtask) = (unanswered.iterator.take(count).toVector, new Spark43.Subtask(task))
    answersDue = count
    conversation = Some(subtask)
    answers = recipe.interpreter.run(rows.iterator, subtask)
  }

  private def endConversation(): Unit = {
    conversation.foreach(_.end())
    conversation = None
    answers = Iterator.empty
  }

  def close(): Unit = {
    opened.foreach(_.close())
    endConversation()
  }
}

object RunningUdf {

  /** `arguments` are places among the operator's inputs. */
  final case class Recipe(
      kernel: Kernel,
      isAuto: Boolean,
      functions: Seq[PythonFunction],
      arguments: Seq[Int],
      resultType: DataType,
      interpreter: Spark43.Interpreter,
      tally: Reports.Tally
  )
}
