package org.apache.spark.sql.firesteel

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.codegen._
import org.apache.spark.sql.catalyst.expressions.codegen.Block._
import org.apache.spark.sql.execution.{CodegenSupport, SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}

/**
 * Runs UDFs whose arguments are columns as kernels, and gives the `kept` columns and the results.
 *
 * In generated code it is a buffer in the middle of its stage. It lets the operators below run until a slice of rows is
 * full, and then feeds that slice to those above.
 */
case class CompiledUdfsExec(
    udfs: Seq[PythonUDF],
    kernels: Seq[Kernel],
    results: Seq[Attribute],
    evalType: Int,
    kept: Seq[Attribute],
    child: SparkPlan
) extends UnaryExecNode
    with CodegenSupport
    with DescribedUdfs {

  def calls: Seq[UdfCall] = udfs.map(UdfCall)

  override def output: Seq[Attribute] = kept ++ results
  override def producedAttributes: AttributeSet = AttributeSet(results)
  override protected def notes: Seq[String] = udfs.map(udf => s"$udf: native")

  override lazy val metrics: Map[String, SQLMetric] = Map(
    "numOutputRows" -> SQLMetrics.createMetric(sparkContext, "number of output rows"),
    "kernelTime" -> SQLMetrics.createNanoTimingMetric(sparkContext, "time in kernels")
  ) ++ calls.zipWithIndex.map { case (call, index) =>
    s"exits$index" -> SQLMetrics.createMetric(sparkContext, s"rows of ${call.name} left to Python")
  }

  /** A pandas UDF needs slices that end where Spark's batches for Python do. */
  def canReadBatchesOf(plan: SparkPlan): Boolean =
    plan.supportsColumnar && !plan.supportsRowBased && mode != Mode.Pandas

  private def mode: Mode = kernels.head.signature.mode
  private def readsBatches: Boolean = canReadBatchesOf(child)
  private def ordinalOf(column: Expression): Int = child.output.indexWhere(_.semanticEquals(column))
  private def inputOrdinals: Seq[Int] = calls.flatMap(_.arguments).map(each => ordinalOf(each.value)).distinct

  private def recipe(): UdfRun.Recipe = {
    PluginJar.ship(sparkContext)
    val inputs = inputOrdinals
    val isAuto = UdfCompiler.setting(conf) == "auto"
    val recipes = calls.zip(kernels).zipWithIndex.map { case ((call, kernel), index) =>
      val ordinals = call.arguments.map(each => ordinalOf(each.value))
      val interpreter = new Spark43.Interpreter(call, ordinals.distinct.map(child.output), evalType)
      val tally = Reports.Tally(longMetric(s"exits$index"), sparkContext.collectionAccumulator[String])
      Reports.record(session, call, tally)
      val arguments = ordinals.map(inputs.indexOf(_))
      RunningUdf.Recipe(kernel, isAuto, call.functions, arguments, call.udf.dataType, interpreter, tally)
    }
    UdfRun.Recipe(
      recipes,
      inputs.map(ordinal => BoundReference(ordinal, child.output(ordinal).dataType, child.output(ordinal).nullable)),
      kept.map(column => BoundReference(ordinalOf(column), column.dataType, column.nullable)),
      Spark43.batchRows(mode, conf),
      longMetric("numOutputRows"),
      longMetric("kernelTime")
    )
  }

  override protected def doExecute(): RDD[InternalRow] = {
    val (made, columns) = (recipe(), output)
    if (readsBatches) child.executeColumnar().mapPartitionsInternal(made.open().overBatches(_, columns))
    else child.execute().mapPartitionsInternal(made.open().overRows(_, columns))
  }

  override def inputRDDs(): Seq[RDD[InternalRow]] =
    if (readsBatches) Seq(child.executeColumnar().asInstanceOf[RDD[InternalRow]])
    else child.asInstanceOf[CodegenSupport].inputRDDs()

  override def needCopyResult: Boolean = false
  override def needStopCheck: Boolean = true
  override protected def canCheckLimitNotReached: Boolean = true

  // The names of fields in the generated class.
  @transient private var run: String = _
  @transient private var inputColumns: Seq[String] = _

  override protected def doProduce(ctx: CodegenContext): String = {
    val made = ctx.addReferenceObj("recipe", recipe(), classOf[UdfRun.Recipe].getName)
    val columnClass = classOf[PackedColumn].getName
    run = ctx.addMutableState(classOf[UdfRun].getName, "run", forceInline = true)
    inputColumns = inputOrdinals.map(_ => ctx.addMutableState(columnClass, "input"))
    val resultColumns = results.map(_ => ctx.addMutableState(columnClass, "result"))
    val Seq(next, end) = Seq("next", "end").map(ctx.addMutableState(CodeGenerator.JAVA_INT, _)): @unchecked
    val Seq(advance, index, last, row) = Seq("advance", "index", "last", "row").map(ctx.freshName): @unchecked
    val advanceCall = ctx.addNewFunction(
      advance,
      s"""private boolean $advance() throws java.io.IOException {
        |  if ($run == null) {
        |    $run = $made.open();
        |    ${inputColumns.zipWithIndex.map { case (name, i) => s"$name = $run.input($i);" }.mkString("\n")}
        |  }
        |  while ($run.wantsInput()) {
        |    ${fill(ctx)}
        |  }
        |  if (!$run.advance()) return false;
        |  $next = $run.start();
        |  $end = $run.end();
        |  ${resultColumns.zipWithIndex.map { case (name, i) => s"$name = $run.result($i);" }.mkString("\n")}
        |  return true;
        |}""".stripMargin
    )

    ctx.currentVars = null
    ctx.INPUT_ROW = row
    val keptValues = kept.zipWithIndex.map { case (each, i) =>
      BoundReference(i, each.dataType, each.nullable).genCode(ctx)
    }
    val resultValues = results.lazyZip(resultColumns).map(read(ctx, _, _, index))
    val consumed = consume(ctx, keptValues ++ resultValues)
    s"""while ($limitNotReachedCond ($next < $end || $advanceCall())) {
      |  int $last = $end;
      |  for (int $index = $next; $limitNotReachedCond $index < $last; $index++) {
      |    ${if (kept.isEmpty) "" else s"InternalRow $row = $run.kept($index);"}
      |    $consumed
      |    ${if (parent.needStopCheck) s"if (shouldStop()) { $next = $index + 1; return; }" else ""}
      |  }
      |  $next = $last;
      |}""".stripMargin
  }

  /** The operators below pause when the stage has output, so doConsume adds a null, which is taken back here. */
  private def fill(ctx: CodegenContext): String =
    if (readsBatches) {
      val batches = ctx.addMutableState("scala.collection.Iterator", "batches", name => s"$name = inputs[0];")
      s"$run.readBatch($batches);"
    } else {
      val name = ctx.freshName("produce")
      val below = child.asInstanceOf[CodegenSupport].produce(ctx, this)
      val produce = ctx.addNewFunction(name, s"private void $name() throws java.io.IOException {\n$below\n}")
      s"""$produce();
        |if (!shouldStop()) $run.endInput();
        |while (shouldStop()) next();""".stripMargin
    }

  private def read(ctx: CodegenContext, result: Attribute, column: String, index: String): ExprCode = {
    val dataType = result.dataType
    val isNull = JavaCode.isNullVariable(ctx.freshName("isNull"))
    val value = JavaCode.variable(ctx.freshName("value"), dataType)
    val stored =
      if (PackedColumn.isRow(dataType)) CodeGenerator.getValue(s"$column.getRow($index)", dataType, "0")
      else CodeGenerator.getValue(column, dataType, index)
    val block = code"""boolean $isNull = $column.isNullAt($index);
      ${CodeGenerator.javaType(dataType)} $value = $isNull ? ${CodeGenerator.defaultValue(dataType)} : $stored;"""
    ExprCode(block, isNull, value)
  }

  override def doConsume(ctx: CodegenContext, input: Seq[ExprCode], row: ExprCode): String = {
    val index = ctx.freshName("index")
    val arguments = inputOrdinals.lazyZip(inputColumns).map { (ordinal, column) =>
      val dataType = child.output(ordinal).dataType
      val put =
        if (CodeGenerator.isPrimitiveType(dataType)) s"put${CodeGenerator.primitiveTypeName(dataType)}" else "put"
      s"if (${input(ordinal).isNull}) $column.putNull($index); else $column.$put($index, ${input(ordinal).value});"
    }
    val keep = Option.when(kept.nonEmpty) {
      ctx.currentVars = input
      ctx.INPUT_ROW = null
      val values =
        GenerateUnsafeProjection.createCode(ctx, BindReferences.bindReferences[Expression](kept, child.output))
      s"${values.code}\n$run.keep(${values.value});"
    }
    s"""int $index = $run.rowsAdded();
      |${arguments.mkString("\n")}
      |${keep.getOrElse("")}
      |if ($run.endRow()) append(null);""".stripMargin
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}
