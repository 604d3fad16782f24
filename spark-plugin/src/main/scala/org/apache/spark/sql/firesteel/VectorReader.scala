package org.apache.spark.sql.firesteel

import java.util.Arrays

import org.apache.spark.sql.catalyst.types._
import org.apache.spark.sql.execution.vectorized.WritableColumnVector
import org.apache.spark.sql.types.StringType
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarBatch}
import org.apache.spark.unsafe.Platform.BYTE_ARRAY_OFFSET

/** Packs one column of a scan's batches. */
final class VectorReader(ordinal: Int, column: PackedColumn) {
  private[this] val physicalType = PhysicalDataType(column.dataType)
  private[this] val isText = column.dataType.isInstanceOf[StringType]
  private[this] var cellOfRow = Array.emptyIntArray
  private[this] var entryOfCell = Array.emptyIntArray
  private[this] var cellOfEntry = Array.emptyIntArray // plus one

  def read(batch: ColumnarBatch): Unit = {
    val rows = batch.numRows
    column.reset(rows)
    batch.column(ordinal) match {
      case vector: WritableColumnVector if isText && !vector.isAllNull =>
        if (vector.hasDictionary) readDictionary(vector, rows) else readTexts(vector, rows)
      case vector =>
        physicalType match {
          case PhysicalLongType => eachValue(vector, rows)(i => column.putLong(i, vector.getLong(i)))
          case PhysicalDoubleType => eachValue(vector, rows)(i => column.putDouble(i, vector.getDouble(i)))
          case PhysicalIntegerType => eachValue(vector, rows)(i => column.putInt(i, vector.getInt(i)))
          case _ => eachValue(vector, rows)(i => column.putFrom(i, batch.getRow(i), ordinal))
        }
    }
  }

  @inline private def eachValue(vector: ColumnVector, rows: Int)(put: Int => Unit): Unit = {
    var row = 0
    while (row < rows) {
      if (vector.isNullAt(row)) column.putNull(row) else put(row)
      row += 1
    }
  }

  /** The vector's bytes are copied in one piece. */
  private def readTexts(vector: WritableColumnVector, rows: Int): Unit = {
    var end = 0
    var row = 0
    while (row < rows) {
      if (vector.isNullAt(row)) column.putNull(row)
      else {
        column.putSpan(row, vector.getArrayOffset(row), vector.getArrayLength(row))
        end = Math.max(end, vector.getArrayOffset(row) + vector.getArrayLength(row))
      }
      row += 1
    }
    val bytes = vector.arrayData.getByteBuffer(0, end)
    val _ = column.appendData(bytes.array, BYTE_ARRAY_OFFSET.toLong + bytes.arrayOffset + bytes.position, end)
  }

  /** Each entry that the batch uses is copied once, and a pure kernel then runs once for it. */
  private def readDictionary(vector: WritableColumnVector, rows: Int): Unit = {
    if (cellOfRow.length < rows) {
      cellOfRow = new Array(rows)
      entryOfCell = new Array(rows)
    }
    val ids = vector.getDictionaryIds
    var cells = 0
    var row = 0
    while (row < rows) {
      val entry = if (vector.isNullAt(row)) 0 else ids.getDictId(row) + 1
      if (entry >= cellOfEntry.length) cellOfEntry = Arrays.copyOf(cellOfEntry, 2 * entry + 1)
      if (cellOfEntry(entry) == 0) {
        column.put(cells, vector.getUTF8String(row))
        entryOfCell(cells) = entry
        cells += 1
        cellOfEntry(entry) = cells
      }
      cellOfRow(row) = cellOfEntry(entry) - 1
      row += 1
    }
    for (cell <- 0 until cells) cellOfEntry(entryOfCell(cell)) = 0
    column.select(cellOfRow, rows, cells)
  }
}
