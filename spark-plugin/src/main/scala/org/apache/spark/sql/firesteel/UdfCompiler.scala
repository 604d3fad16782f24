package org.apache.spark.sql.firesteel

import java.nio.charset.StandardCharsets.UTF_8
import java.util.Locale

import scala.jdk.CollectionConverters._

import com.google.common.cache.CacheBuilder

import org.apache.spark.SparkContext
import org.apache.spark.api.python.PythonFunction
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.sql.catalyst.expressions.{Attribute, BindReferences}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._

/** On the driver, decides whether a UDF becomes a kernel. */
final class UdfCompiler {
  import UdfCompiler._

  // A query is planned again after each of its stages.
  private val snapshots = CacheBuilder
    .newBuilder()
    .concurrencyLevel(1)
    .maximumWeight(MostSnapshotBytes)
    .weigher[String, Taken]((_, taken) => taken.bytes.max(LeastWeight).min(MostSnapshotBytes.toInt))
    .build[String, Taken]()

  /** Gives the reason if `call`, on rows of `input`, stays in Python. */
  def compile(call: UdfCall, evalType: Int, input: Seq[Attribute], context: SparkContext): Either[String, Kernel] = {
    val conf = SQLConf.get
    for {
      _ <- Either.cond(setting(conf) != "never", (), "spark.firesteel.compile is never")
      mode <- Spark43.modeOf(evalType).toRight("it takes Arrow arrays, not values")
      _ <- Spark43.obstacle(mode, conf).map(key => s"$key is set").toLeft(())
      _ <- Native.failure.toLeft(())
      columns <- Refusal.catching(columnsOf(call, input))
      taken <- Refusal.catching(snapshotOf(call.functions, mode, context))
      signature = Signature(mode, columns.json, conf.sessionLocalTimeZone)
      kernel = Kernel(taken.id, signature)(taken.snapshot, context.isLocal, Spark43.artifacts)
      _ <- kernel.inspect(identity)
    } yield kernel
  }

  /** What Spark says of nulls inside a value is not always true, and a kernel would rely on it. */
  private def columnsOf(call: UdfCall, input: Seq[Attribute]): DataType = {
    val arguments = call.arguments.map { case Argument(keyword, value) =>
      val bound = BindReferences.bindReference(value, input)
      StructField(
        keyword.getOrElse(""),
        bound.dataType.asNullable,
        bound.nullable || PackedColumn.isRow(bound.dataType)
      )
    }
    // Spark Connect spells out the default collation, which then shows in the JSON.
    StructType(arguments :+ StructField("", call.udf.dataType)).transformRecursively {
      case text: StringType if text == StringType => StringType
    }
  }

  private def snapshotOf(chain: Seq[PythonFunction], mode: Mode, context: SparkContext): Taken = {
    val surroundings = chain.map { function =>
      val broadcasts = function.broadcastVars.asScala.map(_.id)
      (Spark43.pythonOf(function), function.pythonVer, function.envVars, function.pythonIncludes, broadcasts)
    }
    val rest = (mode, surroundings, Spark43.artifacts, context.listFiles(), context.startTime).toString
    val key = Digest.of(rest.getBytes(UTF_8) +: chain.map(_.command.toArray))
    Option(snapshots.getIfPresent(key)).getOrElse {
      val snapshot = Snapshot.take(pythonOfDriver(chain.head, context), chain, mode)
      val id = Digest.of(Seq(key.getBytes(UTF_8), snapshot.bytes))
      val taken = new Taken(id, context.broadcast(snapshot), snapshot.bytes.length)
      snapshots.put(key, taken)
      taken
    }
  }

  /** On a cluster, the executors' interpreter may lie in an archive that only they unpack. */
  private def pythonOfDriver(function: PythonFunction, context: SparkContext): String = {
    val own = context.getConf.getOption("spark.pyspark.driver.python").orElse(sys.env.get("PYSPARK_DRIVER_PYTHON"))
    own.filter(_ => !context.isLocal).getOrElse(Spark43.pythonOf(function))
  }
}

object UdfCompiler {
  private val MostSnapshotBytes = 256L << 20
  private val LeastWeight = 1 << 20

  private final class Taken(val id: String, val snapshot: Broadcast[Snapshot], val bytes: Int)

  def setting(conf: SQLConf): String = {
    val value = conf.getConfString("spark.firesteel.compile", "auto").toLowerCase(Locale.ROOT)
    if (Seq("auto", "always", "never").contains(value)) value
    else throw new IllegalArgumentException(s"spark.firesteel.compile must be auto, always or never, not '$value'.")
  }
}
