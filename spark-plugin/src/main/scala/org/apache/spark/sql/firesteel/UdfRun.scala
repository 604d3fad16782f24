package org.apache.spark.sql.firesteel

import scala.collection.mutable

import org.apache.spark.TaskContext
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.types.StructType
import org.apache.spark.sql.vectorized.ColumnarBatch
import org.apache.spark.util.TaskCompletionListener

/**
 * CompiledUdfsExec on one partition. While it `wantsInput`, it is given rows or batches. Then `advance` makes the rows
 * from `start` until `end` readable.
 *
 * Kernels run on a slice of rows at a time. Once a row exits, further slices wait behind its own, so that one call of a
 * worker serves the exits of many.
 */
final class UdfRun(recipe: UdfRun.Recipe) {
  import UdfRun._

  private[this] val task = TaskContext.get()
  private[this] val inputs = recipe.inputs.map(input => new PackedColumn(input.dataType)).toArray
  private[this] val udfs = recipe.udfs.map(new RunningUdf(_, inputs.toSeq, task)).toArray
  private[this] val takesSeries = recipe.udfs.head.kernel.signature.mode == Mode.Pandas
  private[this] val sliceRows = if (takesSeries) recipe.pythonBatchRows else SliceRows
  private[this] val textInputs = inputs.filter(_.hasSpans)
  private[this] lazy val readers = recipe.inputs.lazyZip(inputs).map((input, to) => new VectorReader(input.ordinal, to))
  private[this] lazy val copyKept = UnsafeProjection.create(recipe.kept.zipWithIndex.map { case (column, place) =>
    column.copy(ordinal = place)
  })

  private[this] val waiting = mutable.Queue[Slice]()
  private[this] var waitingBytes = 0L
  private[this] var spare: Slice = _
  private[this] var filling: Slice = _
  private[this] var current: Slice = _
  private[this] var added = 0
  private[this] var position = 0L
  private[this] var hasInputEnded = false
  private[this] var first = 0
  private[this] var last = 0
  private[this] val closer = new Closer(udfs.toSeq)

  task.addTaskCompletionListener(closer)
  startSlice()

  def input(index: Int): PackedColumn = inputs(index)
  def rowsAdded: Int = added
  def keep(row: UnsafeRow): Unit = filling.kept.putRow(added, row)

  /** Gives whether the row has filled a slice. */
  def endRow(): Boolean = {
    added += 1
    val isFull = added == sliceRows || bytesAdded > SliceBytes
    if (isFull) endSlice()
    isFull
  }

  def endInput(): Unit = {
    if (added > 0) endSlice()
    hasInputEnded = true
  }

  def readBatch(batches: Iterator[ColumnarBatch]): Unit = {
    waiting.lastOption.foreach(detach) // The scan is about to overwrite its vectors.
    if (!batches.hasNext) endInput()
    else {
      val batch = batches.next()
      readers.foreach(_.read(batch))
      added = batch.numRows
      filling.source = batch
      filling.batch = new ColumnarBatch(recipe.kept.map(column => batch.column(column.ordinal)).toArray, added)
      if (added > 0) endSlice() else filling.letGoOfBatch()
    }
  }

  def wantsInput(): Boolean = {
    if (current != null && last == current.rows) {
      current.letGoOfBatch()
      spare = current
      current = null
    }
    def hasRoom = position - waiting.head.position < WaitingRows && waitingBytes < WaitingBytes
    current == null && !hasInputEnded && (waiting.isEmpty || (udfs.exists(_.isGathering) && hasRoom))
  }

  /** Gives false at the end. */
  def advance(): Boolean = {
    task.killTaskIfInterrupted()
    if (current == null && waiting.nonEmpty) {
      current = waiting.dequeue()
      waitingBytes -= current.bytes
      last = 0
    }
    if (current == null) closer.close() else makeRowsReady()
    current != null
  }

  def start: Int = first
  def end: Int = last
  def result(index: Int): PackedColumn = current.results(index)
  def kept(row: Int): InternalRow = if (current.batch != null) current.batch.getRow(row) else current.kept.getRow(row)

  private def bytesAdded: Long = {
    var bytes = filling.kept.dataBytes.toLong
    var i = 0
    while (i < textInputs.length) {
      bytes += textInputs(i).dataBytes
      i += 1
    }
    bytes
  }

  private def startSlice(): Unit = {
    filling = if (spare != null) spare else new Slice(recipe)
    spare = null
    filling.kept.reset(if (recipe.kept.isEmpty) 0 else sliceRows)
    inputs.foreach(_.reset(sliceRows))
    added = 0
  }

  private def endSlice(): Unit = {
    val began = System.nanoTime()
    filling.hasExits = udfs.indices.map(i => udfs(i).run(added, filling.results(i))).contains(true)
    recipe.kernelTime.add(System.nanoTime() - began)
    filling.rows = added
    filling.position = position
    filling.bytes = bytesAdded + filling.results.map(_.bytes).sum
    position += added
    waitingBytes += filling.bytes
    waiting += filling
    startSlice()
  }

  private def detach(slice: Slice): Unit = if (slice.batch != null) {
    if (recipe.kept.nonEmpty) {
      slice.kept.reset(slice.rows)
      for (row <- 0 until slice.rows) slice.kept.putRow(row, copyKept(slice.batch.getRow(row)))
      slice.bytes += slice.kept.bytes
      waitingBytes += slice.kept.bytes
    }
    slice.letGoOfBatch()
  }

  /** Answers are read a batch of Python's at a time, so a query that stops early does not meet later errors. */
  private def makeRowsReady(): Unit = {
    first = last
    last = current.rows
    if (current.hasExits) {
      val batchRows = recipe.pythonBatchRows
      if (batchRows > 0) last = first + (last - first).min(batchRows - ((current.position + first) % batchRows).toInt)
      for (i <- udfs.indices) udfs(i).answer(current.results(i), first, last)
    }
    recipe.outputRows.add((last - first).toLong)
  }

  // What follows does the work of generated code, where Spark has none.

  def overBatches(batches: Iterator[ColumnarBatch], output: Seq[Attribute]): Iterator[InternalRow] =
    outputRows(output, () => readBatch(batches))

  def overRows(rows: Iterator[InternalRow], output: Seq[Attribute]): Iterator[InternalRow] = {
    val keptOf = UnsafeProjection.create(recipe.kept)
    def add(row: InternalRow): Boolean = {
      for (i <- inputs.indices) inputs(i).putFrom(added, row, recipe.inputs(i).ordinal)
      if (recipe.kept.nonEmpty) keep(keptOf(row))
      endRow()
    }
    outputRows(output, () => if (!rows.exists(add)) endInput())
  }

  private def outputRows(output: Seq[Attribute], fill: () => Unit): Iterator[InternalRow] = {
    val project = UnsafeProjection.create(output.zipWithIndex.map { case (column, place) =>
      BoundReference(place, column.dataType, column.nullable)
    })
    val (joined, values) = (new JoinedRow, new GenericInternalRow(udfs.length))
    def hasMore = {
      while (wantsInput()) fill()
      advance()
    }
    Iterator.continually(hasMore).takeWhile(identity).flatMap(_ => Iterator.range(first, last)).map { row =>
      for (i <- udfs.indices) values.update(i, result(i).get(row))
      project(joined(if (recipe.kept.isEmpty) InternalRow.empty else kept(row), values))
    }
  }
}

object UdfRun {
  private final val SliceRows = 4096
  private final val SliceBytes = 64L << 20 // where Spark ends a batch for Python, too
  private final val WaitingRows = 1 << 17
  private final val WaitingBytes = 32L << 20

  /** Made on the driver. `inputs` and `kept` are columns of the operator's child. */
  final case class Recipe(
      udfs: Seq[RunningUdf.Recipe],
      inputs: Seq[BoundReference],
      kept: Seq[BoundReference],
      pythonBatchRows: Int,
      outputRows: SQLMetric,
      kernelTime: SQLMetric
  ) {
    def open(): UdfRun = new UdfRun(this)
  }

  /** The task keeps this until it ends, and may read thousands of partitions before that. */
  private final class Closer(private var udfs: Seq[RunningUdf]) extends TaskCompletionListener {
    override def onTaskCompletion(context: TaskContext): Unit = close()

    def close(): Unit = {
      udfs.foreach(_.close())
      udfs = Nil
    }
  }

  /** Its kept columns are those of `batch`, for as long as the scan leaves them alone, and else rows in `kept`. */
  private final class Slice(recipe: Recipe) {
    val results: Array[PackedColumn] = recipe.udfs.map(udf => new PackedColumn(udf.resultType)).toArray
    val kept = new PackedColumn(StructType(Nil), recipe.kept.size)
    var source: ColumnarBatch = _
    var batch: ColumnarBatch = _
    var rows = 0
    var position = 0L
    var bytes = 0L
    var hasExits = false

    def letGoOfBatch(): Unit = {
      if (source != null) source.closeIfFreeable()
      source = null
      batch = null
    }
  }
}
