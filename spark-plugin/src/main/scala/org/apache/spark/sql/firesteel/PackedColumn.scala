package org.apache.spark.sql.firesteel

import java.util.Arrays

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{GenericInternalRow, UnsafeProjection, UnsafeRow}
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.Platform
import org.apache.spark.unsafe.Platform.BYTE_ARRAY_OFFSET
import org.apache.spark.unsafe.types.UTF8String

/**
 * A column as flat bytes, in which form it passes to and from kernels: see src/jni/packed_column.h. Generated code
 * calls its methods for every row. They do not check their cell, for which `reset` must have made room.
 */
final class PackedColumn(val dataType: DataType, fields: Int = 1) {
  import PackedColumn._

  val hasSpans: Boolean = isRow(dataType) || dataType.isInstanceOf[StringType] || dataType == BinaryType
  private[this] val cellSize = if (hasSpans) 8 else dataType.defaultSize
  private[this] var states = Array.emptyByteArray
  private[this] var cells = Array.emptyByteArray
  private[this] var data = Array.emptyByteArray
  private[this] var dataSize = 0
  private[this] var kernelDataSize = 0
  private[this] var selection = Array.emptyByteArray
  private[this] var selectedCells = 0 // none while row i is cell i
  private[this] val rowView = new UnsafeRow(fields)
  private[this] val holder = new GenericInternalRow(1)
  private[this] lazy val encode = UnsafeProjection.create(Array(dataType))
  private[this] lazy val valueIn = InternalRow.getAccessor(dataType)

  /** Makes room for `rows` cells, none of which is null. */
  def reset(rows: Int): Unit = {
    if (states.length < rows) {
      states = new Array(rows)
      cells = new Array(Math.multiplyExact(rows, cellSize))
    } else Arrays.fill(states, Value)
    dataSize = 0
    kernelDataSize = 0
    selectedCells = 0
  }

  def dataBytes: Int = dataSize
  def bytes: Long = dataSize.toLong + cells.length

  def isNullAt(cell: Int): Boolean = states(cell) == Null
  def hasExited(cell: Int): Boolean = states(cell) == Exit
  def putNull(cell: Int): Unit = states(cell) = Null
  def exitAll(rows: Int): Unit = Arrays.fill(states, 0, rows, Exit)

  private def at(cell: Int, size: Int): Long = BYTE_ARRAY_OFFSET + cell.toLong * size

  def getBoolean(cell: Int): Boolean = cells(cell) != 0
  def getByte(cell: Int): Byte = cells(cell)
  def getShort(cell: Int): Short = Platform.getShort(cells, at(cell, 2))
  def getInt(cell: Int): Int = Platform.getInt(cells, at(cell, 4))
  def getLong(cell: Int): Long = Platform.getLong(cells, at(cell, 8))
  def getFloat(cell: Int): Float = Platform.getFloat(cells, at(cell, 4))
  def getDouble(cell: Int): Double = Platform.getDouble(cells, at(cell, 8))

  def putBoolean(cell: Int, value: Boolean): Unit = cells(cell) = if (value) 1 else 0
  def putByte(cell: Int, value: Byte): Unit = cells(cell) = value
  def putShort(cell: Int, value: Short): Unit = Platform.putShort(cells, at(cell, 2), value)
  def putInt(cell: Int, value: Int): Unit = Platform.putInt(cells, at(cell, 4), value)
  def putLong(cell: Int, value: Long): Unit = Platform.putLong(cells, at(cell, 8), value)
  def putFloat(cell: Int, value: Float): Unit = Platform.putFloat(cells, at(cell, 4), value)
  def putDouble(cell: Int, value: Double): Unit = Platform.putDouble(cells, at(cell, 8), value)

  private def offsetOf(cell: Int): Int = (getLong(cell) >>> 32).toInt
  private def sizeOf(cell: Int): Int = getLong(cell).toInt

  def getUTF8String(cell: Int): UTF8String = UTF8String.fromBytes(data, offsetOf(cell), sizeOf(cell))
  def getBinary(cell: Int): Array[Byte] = Arrays.copyOfRange(data, offsetOf(cell), offsetOf(cell) + sizeOf(cell))
  def getRow(cell: Int): UnsafeRow = {
    rowView.pointTo(data, BYTE_ARRAY_OFFSET.toLong + offsetOf(cell), sizeOf(cell))
    rowView
  }

  def putSpan(cell: Int, offset: Int, size: Int): Unit = putLong(cell, offset.toLong << 32 | size)

  /** Gives the offset for a span. */
  def appendData(base: AnyRef, address: Long, size: Int): Int = {
    val offset = dataSize
    dataSize = Math.addExact(offset, size)
    if (dataSize > data.length) data = Arrays.copyOf(data, dataSize.max(data.length.min(1 << 29) * 2))
    Platform.copyMemory(base, address, data, BYTE_ARRAY_OFFSET.toLong + offset, size.toLong)
    offset
  }

  private def putBytes(cell: Int, base: AnyRef, address: Long, size: Int): Unit =
    putSpan(cell, appendData(base, address, size), size)

  def putRow(cell: Int, row: UnsafeRow): Unit = putBytes(cell, row.getBaseObject, row.getBaseOffset, row.getSizeInBytes)

  /** Takes a value of any type, as Catalyst holds it. */
  def put(cell: Int, value: Any): Unit = value match {
    case text: UTF8String => putBytes(cell, text.getBaseObject, text.getBaseOffset, text.numBytes)
    case null => putNull(cell)
    case bytes: Array[Byte] => putBytes(cell, bytes, BYTE_ARRAY_OFFSET.toLong, bytes.length)
    case number: Long => putLong(cell, number)
    case number: Double => putDouble(cell, number)
    case number: Int => putInt(cell, number)
    case number: Float => putFloat(cell, number)
    case number: Short => putShort(cell, number)
    case number: Byte => putByte(cell, number)
    case truth: Boolean => putBoolean(cell, truth)
    case _ =>
      holder.update(0, value)
      putRow(cell, encode(holder))
  }

  def putFrom(cell: Int, row: InternalRow, ordinal: Int): Unit = {
    states(cell) = Value
    put(cell, valueIn(row, ordinal))
  }

  /** The value may point into the column. */
  def get(row: Int): Any = {
    val cell = if (selectedCells > 0) Platform.getInt(selection, at(row, 4)) else row
    dataType match {
      case _ if isNullAt(cell) => null
      case _: StringType => getUTF8String(cell)
      case BinaryType => getBinary(cell)
      case _ if hasSpans => valueIn(getRow(cell), 0)
      case DoubleType => getDouble(cell)
      case FloatType => getFloat(cell)
      case BooleanType => getBoolean(cell)
      case ShortType => getShort(cell)
      case ByteType => getByte(cell)
      case _ if cellSize == 4 => getInt(cell)
      case _ => getLong(cell)
    }
  }

  /** From now on, rows share the first `cellCount` cells, as `cellOfRow` says. */
  def select(cellOfRow: Array[Int], rows: Int, cellCount: Int): Unit = {
    if (selection.length < rows * 4) selection = new Array(rows * 4)
    Platform.copyMemory(cellOfRow, Platform.INT_ARRAY_OFFSET.toLong, selection, at(0, 4), rows * 4L)
    selectedCells = cellCount
  }

  /** Frees the data of all that has been put since the kernel's results came. */
  def dropPutData(): Unit = dataSize = kernelDataSize

  def send(task: Long, index: Int, rows: Int): Unit = {
    val (count, selected) = if (selectedCells > 0) (selectedCells, rows) else (rows, 0)
    Native.setArgument(task, index, states, count, cells, count * cellSize, data, dataSize, selection, selected * 4)
  }

  /** Gives the number of rows that exited. */
  def receive(task: Long, rows: Int, size: Int): Int = {
    reset(rows)
    if (data.length < size) data = new Array(size + size / 8)
    dataSize = size
    kernelDataSize = size
    Native.fetchResult(task, states, cells, data)
  }
}

object PackedColumn {
  private final val Value = 0.toByte
  private final val Null = 1.toByte
  private final val Exit = 2.toByte

  /** Whether each value is packed as an UnsafeRow of one field. */
  def isRow(dataType: DataType): Boolean = dataType match {
    case _: ArrayType | _: MapType | _: StructType | _: DecimalType | NullType => true
    case _ => false
  }
}
