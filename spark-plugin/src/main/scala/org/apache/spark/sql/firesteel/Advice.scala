package org.apache.spark.sql.firesteel

import scala.collection.mutable

import org.apache.spark.{ExceptionFailure, SparkContext}
import org.apache.spark.api.python.PythonException
import org.apache.spark.scheduler.{SparkListener, SparkListenerTaskEnd}
import org.apache.spark.sql.catalyst.InternalRow

/** The cause and the fix, where a task fails because the executors' Python is not the driver's. */
private object Advice {
  private val Prefix = "firesteel: "
  private val Pack = "run `firesteel pack` in the driver's environment, and `firesteel submit` in the same folder"

  private val OtherVersion = """(?s).*\[PYTHON_VERSION_MISMATCH\]\D*(\d+\.\d+)\D*(\d+\.\d+).*""".r
  private val MissingModule = """(?s).*ModuleNotFoundError: No module named '([^'\s]+)'\s*(?:SQLSTATE: \w+)?""".r
  private val MissingLibrary = """(?s).*\[PACKAGE_NOT_INSTALLED\] (\w+).*""".r
  private val MissingPython = """(?s)Cannot run program "([^"]*python[^"]*)".*""".r
  private val BrokenWorker = """(?s).*Error from python worker:.*""".r

  private def adviceOn(message: String): Option[String] = Option(message)
    .filterNot(_.contains(Prefix))
    .collect {
      case OtherVersion(executors, driver) =>
        s"the executors run Python $executors, and the driver runs Python $driver. Set spark.pyspark.python to a " +
          s"Python $driver that the executors have, or $Pack."
      case MissingModule(name) =>
        s"the executors' Python has no module '$name'. If it is installed on the driver, $Pack. If it is your own " +
          "code, pass it with --py-files."
      case MissingLibrary(name) => s"the executors' Python has no suitable $name. To ship the driver's, $Pack."
      case MissingPython(python) =>
        s"the executors cannot start $python. Set spark.pyspark.python to a Python that they have. A packed venv " +
          "needs its base interpreter at the same path on every machine; a packed conda environment brings its own."
      case BrokenWorker() =>
        "the executors' Python cannot run PySpark's worker, and is probably older than the driver's. Set " +
          s"spark.pyspark.python to one of the driver's version that the executors have, or $Pack."
    }
    .map(Prefix + _)

  /** Ends the error of a UDF with the advice, so that it also reaches a notebook or a remote client. */
  def explaining[T](work: => T): T =
    try work
    catch { case error: PythonException => throw adviceOn(error.getMessage).fold(error)(Spark43.amended(error, _)) }

  def explainFailures(rows: Iterator[InternalRow]): Iterator[InternalRow] = new Iterator[InternalRow] {
    override def hasNext: Boolean = explaining(rows.hasNext)
    override def next(): InternalRow = explaining(rows.next())
  }

  private val contexts = mutable.WeakHashMap[SparkContext, Unit]()

  /** For all other Python, such as that of RDDs, the driver prints each piece of advice once. */
  def listenTo(context: SparkContext): Unit = synchronized {
    if (contexts.put(context, ()).isEmpty) context.addSparkListener(new Listener)
  }

  private final class Listener extends SparkListener {
    private val printed = mutable.Set[String]()

    override def onTaskEnd(event: SparkListenerTaskEnd): Unit = event.reason match {
      case failure: ExceptionFailure => adviceOn(failure.description).filter(printed.add).foreach(System.err.println)
      case _ =>
    }
  }
}
