package org.apache.spark.sql.firesteel

import java.io.{DataInputStream, DataOutputStream}

import scala.jdk.CollectionConverters._

import net.razorvine.pickle.Pickler

import org.apache.spark.{JobArtifactSet, JobArtifactState, SparkContext, SparkEnv, TaskContext, TaskContextImpl}
import org.apache.spark.api.python._
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, PythonUDF}
import org.apache.spark.sql.catalyst.plans.logical.{ArrowEvalPython, BatchEvalPython, LogicalPlan}
import org.apache.spark.sql.execution.{LocalTableScanExec, SparkPlan}
import org.apache.spark.sql.execution.datasources.v2.StreamingDataSourceV2ScanRelation
import org.apache.spark.sql.execution.python._
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.{StructField, StructType}

/** All that the plugin knows of how this version of Spark runs Python: its operators, settings and protocol. */
private[firesteel] object Spark43 {
  final val Version = "4.3"

  /** The operator to which Spark's optimizer moves scalar UDFs: its UDFs, their results, their kind, and its input. */
  object Evaluation {
    def unapply(plan: LogicalPlan): Option[(Seq[PythonUDF], Seq[Attribute], Int, LogicalPlan)] = plan match {
      case BatchEvalPython(udfs, results, child) => Some((udfs, results, PythonEvalType.SQL_BATCHED_UDF, child))
      case ArrowEvalPython(udfs, results, child, evalType) => Some((udfs, results, evalType, child))
      case _ => None
    }
  }

  def operator(udfs: Seq[PythonUDF], results: Seq[Attribute], evalType: Int, child: SparkPlan): EvalPythonExec =
    if (evalType == PythonEvalType.SQL_BATCHED_UDF) BatchEvalPythonExec(udfs, results, child)
    else ArrowEvalPythonExec(udfs, results, child, evalType)

  /** Continuous and real-time queries let no row wait for others, and admit only Spark's own operators. */
  def streamsWithoutBatches(plan: LogicalPlan): Boolean = plan.exists {
    case scan: StreamingDataSourceV2ScanRelation =>
      scan.relation.realTimeModeDuration.nonEmpty || (scan.startOffset.nonEmpty && scan.endOffset.isEmpty)
    case _ => false
  }

  def modeOf(evalType: Int): Option[Mode] = evalType match {
    case PythonEvalType.SQL_BATCHED_UDF => Some(Mode.Pickle)
    case PythonEvalType.SQL_ARROW_BATCHED_UDF => Some(Mode.Arrow)
    case PythonEvalType.SQL_SCALAR_PANDAS_UDF | PythonEvalType.SQL_SCALAR_PANDAS_ITER_UDF => Some(Mode.Pandas)
    case _ => None
  }

  /** The interpreter that executors run `function` in. */
  def pythonOf(function: PythonFunction): String =
    SQLConf.get.pysparkWorkerPythonExecutable.getOrElse(function.pythonExec)

  /** How many rows a Python worker takes at a time. Not positive if they are all of the partition. */
  def batchRows(mode: Mode, conf: SQLConf): Int =
    if (mode == Mode.Pickle) conf.getConf(SQLConf.PYTHON_UDF_MAX_RECORDS_PER_BATCH) else conf.arrowMaxRecordsPerBatch

  /** A setting under which a worker does not do what kernels are made to do. */
  def obstacle(mode: Mode, conf: SQLConf): Option[String] = {
    val forAll = Seq(SQLConf.PYSPARK_BINARY_AS_BYTES, SQLConf.PYTHON_WORKER_LOGGING_ENABLED)
    val forMode = mode match {
      case Mode.Pickle => Nil
      case Mode.Arrow => Seq(SQLConf.PYTHON_UDF_LEGACY_PANDAS_CONVERSION_ENABLED)
      case Mode.Pandas => Seq(SQLConf.PYTHON_UDF_PANDAS_PREFER_INT_EXTENSION_DTYPE)
    }
    val changed = (forAll ++ forMode).find(entry => !entry.defaultValue.contains(conf.getConf(entry))).map(_.key)
    val profiler = conf.getConf(SQLConf.PYTHON_UDF_PROFILER).map(_ => SQLConf.PYTHON_UDF_PROFILER.key)
    val ofContext = Seq("spark.python.profile", "spark.python.profile.memory")
    val unbatched = Option.when(mode == Mode.Pandas && batchRows(mode, conf) <= 0)(
      SQLConf.ARROW_EXECUTION_MAX_RECORDS_PER_BATCH.key
    )
    changed.orElse(profiler).orElse(ofContext.find(SparkEnv.get.conf.getBoolean(_, false))).orElse(unbatched)
  }

  /** Where the files of the current session lie, if it keeps them apart, as those of Spark Connect do. */
  def artifacts: Option[JobArtifactState] = JobArtifactSet.getCurrentJobArtifactState

  def withArtifacts[T](state: Option[JobArtifactState])(work: => T): T =
    JobArtifactSet.withActiveJobArtifactState(state.orNull)(work)

  /** The names of the jars that executors have for the current session. */
  def jarsOfExecutors(context: SparkContext): Seq[String] = {
    val paths = context.jars ++ context.getConf.get("spark.yarn.dist.jars", "").split(',') ++
      JobArtifactSet.getActiveOrDefault(context).jars.keys
    paths.map(path => path.substring(path.lastIndexOf('/') + 1))
  }

  /** Runs `module` in a worker that has the files and broadcasts of `chain`, and gives the parts of its answer. */
  def askWorker(
      module: String,
      python: String,
      variables: Map[String, String],
      chain: Seq[PythonFunction],
      question: Seq[Array[Byte]]
  ): Seq[Array[Byte]] = {
    val includes = chain.flatMap(_.pythonIncludes.asScala).asJava
    val broadcasts = chain.flatMap(_.broadcastVars.asScala).distinctBy(_.id).asJava
    val surroundings =
      SimplePythonFunction(Nil, variables.asJava, includes, python, chain.head.pythonVer, broadcasts, null)
    new PythonPlannerRunner[Seq[Array[Byte]]](surroundings) {
      override protected val workerModule: String = module

      override protected def writeToPython(out: DataOutputStream, pickler: Pickler): Unit = {
        out.writeInt(question.size)
        question.foreach(PythonWorkerUtils.writeBytes(_, out))
      }

      override protected def receiveFromPython(in: DataInputStream): Seq[Array[Byte]] = in.readInt() match {
        case SpecialLengths.PYTHON_EXCEPTION_THROWN => throw new IllegalStateException(PythonWorkerUtils.readUTF(in))
        case parts => Seq.fill(parts)(PythonWorkerUtils.readBytes(in))
      }
    }.runInPython()
  }

  /** Adds a number to one of PySpark's accumulators, as a worker would at the end of its task. */
  def addToAccumulator(function: PythonFunction, id: Long, amount: Any): Unit =
    Option(function.accumulator).foreach(_.add(new Pickler().dumps(Array[Any](id, amount))))

  /** `error` with `text` after its traceback. */
  def amended(error: PythonException, text: String): PythonException = {
    val parameters = error.getMessageParameters.asScala.toMap
    parameters.get("traceback").fold(error) { traceback =>
      val longer = parameters.updated("traceback", s"${traceback.stripTrailing}\n\n$text")
      new PythonException(error.getCondition, longer, error.getCause)
    }
  }

  /** Spark's own means to run `call` in a worker, on rows of `inputs`. Made on the driver. */
  final class Interpreter(call: UdfCall, inputs: Seq[Attribute], evalType: Int) extends Serializable {
    private val evaluator = {
      val input = LocalTableScanExec(inputs, Nil, None)
      val plan = operator(Seq(call.udf), Seq(call.udf.resultAttribute), evalType, input)
      plan.getClass.getMethod("evaluatorFactory").invoke(plan)
    }
    private val functions = Seq((ChainedPythonFunctions(call.functions), call.udf.resultId.id))
    private val arguments = Array(call.arguments.map { argument =>
      EvalPythonExec.ArgumentMetadata(inputs.indexWhere(_.semanticEquals(argument.value)), argument.keyword)
    }.toArray)
    private val schema = StructType(inputs.indices.map(i => StructField(s"_$i", inputs(i).dataType)))

    /** Gives rows whose one field is the result. The public way would hold a page of memory for every use. */
    def run(rows: Iterator[InternalRow], task: TaskContext): Iterator[InternalRow] = {
      val evaluate = classOf[EvalPythonEvaluatorFactory].getMethods.find(_.getName == "evaluate").get
      try evaluate.invoke(evaluator, functions, arguments, rows, schema, task).asInstanceOf[Iterator[InternalRow]]
      catch { case wrapper: java.lang.reflect.InvocationTargetException => throw wrapper.getCause }
    }
  }

  /** A part of `task` that can end sooner. Spark's Python runner frees its buffers only when its task ends. */
  final class Subtask(task: TaskContext)
      extends TaskContextImpl(
        task.stageId(),
        task.stageAttemptNumber(),
        task.partitionId(),
        task.taskAttemptId(),
        task.attemptNumber(),
        task.numPartitions(),
        task.taskMemoryManager(),
        task.getLocalProperties,
        SparkEnv.get.metricsSystem,
        task.taskMetrics(),
        task.cpuAmount(),
        task.resources()
      ) {
    override def isInterrupted(): Boolean = task.isInterrupted()
    override def getKillReason(): Option[String] = task.getKillReason()
    override def killTaskIfInterrupted(): Unit = task.killTaskIfInterrupted()

    def end(): Unit = markTaskCompleted(None)
  }
}
