package org.apache.spark.sql.firesteel

import java.io.ByteArrayOutputStream
import java.nio.{ByteBuffer, ByteOrder}

import org.apache.spark.sql.catalyst.expressions.Literal
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

/** A condition on a UDF's result, as compiler::ResultTest has it. */
final case class ResultTest(op: ResultTest.Op, constant: Option[Literal] = None, operands: Seq[ResultTest] = Nil)

object ResultTest extends Enumeration {
  type Op = Value
  val Unknown, Never, IsNull, Less, Equal, Greater, Not, And, Or = Value
}

/** Both ends of a range are included, and an absent one is no limit. */
final case class KeptValues(nulls: Boolean, ranges: Seq[(Option[Literal], Option[Literal])])

/**
 * Asks the compiler for the arguments on which a UDF may pass `test`, raise, or have an effect. A row of arguments has
 * the value of each that is known. The other side is src/jni/filter_questions.cpp.
 */
final class InputFilter(kernel: Kernel, test: ResultTest) {
  import InputFilter._

  def mustKeep(rows: Seq[Seq[Option[Literal]]]): Seq[Boolean] =
    kernel.inspect(Native.rowsToKeep(_, question(rows))).fold(_ => rows.map(_ => true), _.toSeq.map(_ != 0))

  def valuesToKeep(row: Seq[Option[Literal]], argument: Int, dataType: DataType): Option[KeptValues] =
    kernel.inspect(Native.rangesToKeep(_, question(Seq(row)), argument)).toOption.filter(_.nonEmpty).map { bytes =>
      val answer = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder)
      val nulls = answer.get() != 0
      KeptValues(nulls, Seq.fill(answer.remaining / RangeBytes)((readEnd(answer, dataType), readEnd(answer, dataType))))
    }

  private def question(rows: Seq[Seq[Option[Literal]]]): Array[Byte] = {
    val writer = new Writer
    writer.test(test)
    rows.foreach(writer.row)
    writer.toByteArray
  }
}

private object InputFilter {
  private object Tag extends Enumeration {
    val Unknown, Null, Boolean, Integer, Decimal, Floating, Text = Value
  }
  private val RangeBytes = 18

  def canSend(constant: Literal): Boolean = constant.value match {
    case text: UTF8String => text.isValid && constant.dataType == StringType
    case null | _: Boolean | _: Number | _: Decimal => true
    case _ => false
  }

  private final class Writer extends ByteArrayOutputStream {
    def test(test: ResultTest): Unit = {
      write(test.op.id)
      value(test.constant)
      number(4, _.putInt(test.operands.size))
      test.operands.foreach(this.test)
    }

    def row(arguments: Seq[Option[Literal]]): Unit = {
      number(4, _.putInt(arguments.size))
      arguments.foreach(value)
    }

    private def number(size: Int, put: ByteBuffer => ByteBuffer): Unit =
      writeBytes(put(ByteBuffer.allocate(size).order(ByteOrder.nativeOrder)).array)

    private def tagged(tag: Tag.Value, size: Int)(put: ByteBuffer => ByteBuffer): Unit =
      number(1 + size, buffer => put(buffer.put(tag.id.toByte)))

    private def value(constant: Option[Literal]): Unit =
      constant.filter(canSend).map(each => (each.value, each.dataType)) match {
        case Some((null, _)) => write(Tag.Null.id)
        case Some((truth: Boolean, _)) => tagged(Tag.Boolean, 1)(_.put(if (truth) 1.toByte else 0.toByte))
        case Some((real: Number, FloatType | DoubleType)) => tagged(Tag.Floating, 8)(_.putDouble(real.doubleValue))
        case Some((whole: Number, _)) => tagged(Tag.Integer, 8)(_.putLong(whole.longValue))
        case Some((decimal: Decimal, DecimalType.Fixed(_, scale))) =>
          val unscaled = decimal.toJavaBigDecimal.setScale(scale).unscaledValue
          tagged(Tag.Decimal, 16)(_.putLong(unscaled.longValue).putLong(unscaled.shiftRight(64).longValue))
        case Some((text: UTF8String, _)) =>
          tagged(Tag.Text, 4 + text.numBytes)(_.putInt(text.numBytes).put(text.getBytes))
        case _ => write(Tag.Unknown.id)
      }
  }

  private def readEnd(answer: ByteBuffer, dataType: DataType): Option[Literal] = {
    val (tag, bits) = (Tag(answer.get().toInt), answer.getLong())
    Option.when(tag != Tag.Unknown) {
      val value: Any = dataType match {
        case DoubleType => java.lang.Double.longBitsToDouble(bits)
        case FloatType => java.lang.Double.longBitsToDouble(bits).toFloat
        case DecimalType.Fixed(precision, scale) => Decimal(bits, precision, scale)
        case ByteType => bits.toByte
        case ShortType => bits.toShort
        case IntegerType | DateType => bits.toInt
        case _ => bits
      }
      Literal(value, dataType)
    }
  }
}
