package org.apache.spark.sql.firesteel

import org.apache.spark.api.python.PythonFunction
import org.apache.spark.sql.catalyst.expressions.{Expression, NamedArgumentExpression, PythonUDF}

/** Which of Spark's contracts applies to a UDF's arguments and result. The number is that of compiler::UdfMode. */
sealed abstract class Mode(val number: Int) extends Serializable

object Mode {
  case object Pickle extends Mode(0)
  case object Arrow extends Mode(1)
  case object Pandas extends Mode(2)
}

final case class Argument(keyword: Option[String], value: Expression)

/** A UDF, along with those that a worker runs in the same step: in g(f(x)), g gets the very object that f returns. */
final case class UdfCall(udf: PythonUDF) {

  /** Innermost first. */
  def chain: Seq[PythonUDF] = udf.children match {
    case Seq(inner: PythonUDF) => UdfCall(inner).chain :+ udf
    case _ => Seq(udf)
  }

  def functions: Seq[PythonFunction] = chain.map(_.func)

  def name: String = chain.map(_.name).reduceLeft((inner, outer) => s"$outer($inner)")

  def arguments: Seq[Argument] = chain.head.children.map {
    case NamedArgumentExpression(keyword, value) => Argument(Some(keyword), value)
    case value => Argument(None, value)
  }

  def mapArguments(change: Expression => Expression): PythonUDF = udf.copy(children = udf.children.map {
    case inner: PythonUDF => UdfCall(inner).mapArguments(change)
    case NamedArgumentExpression(keyword, value) => NamedArgumentExpression(keyword, change(value))
    case value => change(value)
  })
}
