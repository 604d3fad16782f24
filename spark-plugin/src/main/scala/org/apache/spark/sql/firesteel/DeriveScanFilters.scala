package org.apache.spark.sql.firesteel

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.logical.{Filter, LogicalPlan, Project}
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.catalyst.trees.TreePattern.{FILTER, PYTHON_UDF}
import org.apache.spark.sql.execution.datasources.LogicalRelation
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation
import org.apache.spark.sql.types._

/**
 * Filter(udf(x) < 10, ... Relation) => Filter(udf(x) < 10, ... Filter(x <= 9999, Relation)), which Spark then pushes
 * into the scan. The new filter drops only rows on which nothing between the two could raise.
 */
final class DeriveScanFilters(session: SparkSession, compiler: UdfCompiler)
    extends Rule[LogicalPlan]
    with PredicateHelper {
  override def apply(plan: LogicalPlan): LogicalPlan =
    plan.transformUpWithPruning(_.containsAllPatterns(FILTER, PYTHON_UDF)) { case filter: Filter =>
      val steps = Iterator.iterate[LogicalPlan](filter)(_.children.head).takeWhile(canBeSkipped).toSeq
      steps.lastOption.map(_.children.head) match {
        case Some(scan @ (_: LogicalRelation | _: DataSourceV2Relation | _: HiveTableRelation)) if !scan.isStreaming =>
          derive(filter, steps, scan).fold[LogicalPlan](filter) { condition =>
            steps.foldRight[LogicalPlan](Filter(condition, scan))((step, input) => step.withNewChildren(Seq(input)))
          }
        case _ => filter
      }
    }

  private def derive(filter: Filter, steps: Seq[LogicalPlan], scan: LogicalPlan): Option[Expression] = {
    val aliases = steps.flatMap(_.expressions).collect { case alias: Alias => alias.exprId -> alias.child }.toMap
    def origin(value: Expression): Expression = value match {
      case column: Attribute => aliases.get(column.exprId).fold(value)(origin)
      case _ => value
    }
    val calls = steps.flatMap(step => step.expressions.flatMap(callsIn).map(_ -> step.children.head.output))
    val tested = calls.map { case (call, _) => new Tester(origin(_).semanticEquals(call.udf)).test(filter.condition) }
    if (!tested.exists(saysAnything)) return None
    val kernels = calls.map { case (call, input) => exactKernel(call, input) }
    if (kernels.contains(None)) return None

    val others = steps.collect { case Filter(condition, _) => splitConjunctivePredicates(condition) }.flatten
    val rows = new KeptRows(session, scan, others)
    def conditions(index: Int, test: ResultTest) =
      rows.conditions(
        calls(index)._1.arguments.map(each => origin(each.value)),
        new InputFilter(kernels(index).get, test)
      )
    val mayPass = calls.indices.flatMap(index => conditions(index, tested(index)))
    val mayRaise =
      if (calls.distinctBy(_._1.udf.canonicalized).size == 1) Nil
      else calls.indices.map(conditions(_, ResultTest(ResultTest.Never)))
    val cases = (mayRaise :+ mayPass).filterNot(_.contains(Literal.FalseLiteral))
    Option.when(cases.nonEmpty && cases.forall(_.nonEmpty))(
      ExpressionSet(cases.map(ExpressionSet(_).reduce(And))).reduce(Or)
    )
  }

  /** One that is sure to do on the executors what it does here, whichever rows share a batch. */
  private def exactKernel(call: UdfCall, input: Seq[Attribute]): Option[Kernel] = {
    val types = call.udf.dataType +: call.arguments.map(_.value.dataType)
    compiler.compile(call, call.udf.evalType, input, session.sparkContext).toOption.filter { kernel =>
      val snapshot = kernel.snapshot.value
      val needsZone = snapshot.readsZone || types.exists(_.existsRecursively(_ == TimestampType))
      val dtypeVaries = kernel.signature.mode == Mode.Pandas && call.arguments.exists { case Argument(_, value) =>
        value.nullable && (value.dataType.isInstanceOf[IntegralType] || value.dataType == BooleanType)
      }
      val executorsMayDiffer = !snapshot.isPortable || needsZone || kernel.signature.mode == Mode.Pandas
      !dtypeVaries && (session.sparkContext.isLocal || !executorsMayDiffer)
    }
  }

  private def callsIn(expression: Expression): Seq[UdfCall] = expression match {
    case udf: PythonUDF => Seq(UdfCall(udf))
    case _ => expression.children.flatMap(callsIn)
  }

  private def canBeSkipped(plan: LogicalPlan): Boolean =
    (plan.isInstanceOf[Filter] || plan.isInstanceOf[Project]) && plan.expressions.forall(isHarmless)

  /** Whether it raises nothing and has no effect, but for its UDFs. */
  private def isHarmless(expression: Expression): Boolean = expression match {
    case udf: PythonUDF =>
      val call = UdfCall(udf)
      udf.deterministic && call.chain.forall(_.evalType == udf.evalType) &&
      call.arguments.forall(each => !each.value.containsPattern(PYTHON_UDF) && isHarmless(each.value))
    case cast: Cast => Cast.canUpCast(cast.child.dataType, cast.dataType) && isHarmless(cast.child)
    case _: Attribute | _: Literal | _: Alias | _: And | _: Or | _: Not | _: BinaryComparison | _: In | _: InSet |
        _: IsNull | _: IsNotNull | _: IsNaN | _: Coalesce | _: If | _: CaseWhen | _: GetStructField |
        _: StringPredicate | _: Length | _: Upper | _: Lower | _: Substring | _: StringTrim | _: GetDateField =>
      expression.children.forall(isHarmless)
    case _ => false
  }

  private def saysAnything(test: ResultTest): Boolean =
    test.op != ResultTest.Unknown && (test.operands.isEmpty || test.operands.exists(saysAnything))
}

/** Says what a condition asks of one UDF's result. */
private final class Tester(isExactlyResult: Expression => Boolean) {
  import ResultTest.{Equal, Greater, Less, Unknown}

  def test(condition: Expression): ResultTest = condition match {
    case _ if isResult(condition) => ResultTest(Equal, Some(Literal.TrueLiteral))
    case EqualTo(left, right) => compared(Equal, left, right)
    case LessThan(left, right) => compared(Less, left, right)
    case GreaterThan(left, right) => compared(Greater, left, right)
    case GreaterThanOrEqual(left, right) => negated(compared(Less, left, right))
    case LessThanOrEqual(left, right) => negated(compared(Greater, left, right))
    case IsNull(value) if isResult(value) => ResultTest(ResultTest.IsNull)
    case IsNotNull(value) if isResult(value) => negated(ResultTest(ResultTest.IsNull))
    case Not(operand) => negated(test(operand))
    case And(left, right) => ResultTest(ResultTest.And, operands = Seq(test(left), test(right)))
    case Or(left, right) => ResultTest(ResultTest.Or, operands = Seq(test(left), test(right)))
    case In(value, list) => ResultTest(ResultTest.Or, operands = list.map(compared(Equal, value, _)))
    case InSet(value, set) => test(In(value, set.toSeq.map(Literal(_, value.dataType))))
    case _ => ResultTest(Unknown)
  }

  /** Also in a cast that keeps its order. */
  private def isResult(value: Expression): Boolean = value match {
    case cast: Cast =>
      val widens = (cast.child.dataType, cast.dataType) match {
        case (_: IntegralType | FloatType, DoubleType) => true
        case (from: IntegralType, to: IntegralType) => from.defaultSize < to.defaultSize
        case _ => false
      }
      widens && isResult(cast.child)
    case _ => isExactlyResult(value)
  }

  private def negated(test: ResultTest) = ResultTest(ResultTest.Not, operands = Seq(test))

  private def compared(op: ResultTest.Op, left: Expression, right: Expression): ResultTest = (left, right) match {
    case (_, constant: Literal) if isResult(left) && InputFilter.canSend(constant) => ResultTest(op, Some(constant))
    case (_: Literal, _) if isResult(right) =>
      compared(if (op == Less) Greater else if (op == Greater) Less else op, right, left)
    case _ => ResultTest(Unknown)
  }
}
