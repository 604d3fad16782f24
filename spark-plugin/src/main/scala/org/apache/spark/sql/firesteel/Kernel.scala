package org.apache.spark.sql.firesteel

import java.nio.charset.StandardCharsets.UTF_8
import java.security.MessageDigest
import java.util.HexFormat

import scala.collection.mutable
import scala.util.control.NonFatal

import org.apache.spark.{JobArtifactState, TaskContext}
import org.apache.spark.api.python.PythonFunction
import org.apache.spark.broadcast.Broadcast

/** `columns` is the JSON of a struct type, as Native.compile takes it. */
final case class Signature(mode: Mode, columns: String, timeZone: String)

/** What an executor needs to make a UDF's machine code. The driver has found that it compiles. */
final case class Kernel(id: String, signature: Signature)(
    val snapshot: Broadcast[Snapshot],
    isLocal: Boolean,
    artifacts: Option[JobArtifactState]
) {

  /** Uses the program of the driver's snapshot. */
  def inspect[T](use: Long => T): Either[String, T] = Programs.using(this, snapshot.value)(use)

  /** Gives the reason if the rows of this executor have to go to Python. */
  def start(chain: Seq[PythonFunction], isAuto: Boolean, task: TaskContext): Either[String, KernelTask] =
    Programs.using(this, snapshotForHere(chain))(udf => new KernelTask(Native.start(udf, isAuto), chain.head, task))

  /** An executor's Python may have another time zone, or other versions of the user's modules. */
  private def snapshotForHere(chain: Seq[PythonFunction]): Snapshot =
    if (isLocal || snapshot.value.holdsHere(chain.head)) snapshot.value
    else Spark43.withArtifacts(artifacts)(Snapshot.take(Spark43.pythonOf(chain.head), chain, signature.mode))
}

/** The most recently used programs of this JVM, each compiled once. */
private object Programs {
  private val MostPrograms = 256
  private val MostSnapshotBytes = 128L << 20

  private final class Entry(val program: Either[String, Long], val bytes: Int)
  private val entries = mutable.LinkedHashMap[Kernel, Entry]()

  def using[T](kernel: Kernel, snapshot: => Snapshot)(use: Long => T): Either[String, T] = synchronized {
    val entry = entries.remove(kernel).getOrElse(compile(kernel.signature, snapshot))
    while (entries.size >= MostPrograms || entries.valuesIterator.map(_.bytes.toLong).sum > MostSnapshotBytes) {
      entries.remove(entries.head._1).foreach(_.program.foreach(Native.release))
    }
    entries(kernel) = entry
    entry.program.flatMap(program => Refusal.catching(use(program)))
  }

  private def compile(signature: Signature, snapshot: => Snapshot): Entry =
    Native.failure.toLeft(()).flatMap(_ => Refusal.catching(snapshot.bytes)) match {
      case Left(reason) => new Entry(Left(reason), 0)
      case Right(bytes) =>
        val Signature(mode, columns, zone) = signature
        def program = Native.compile(bytes, mode.number, columns.getBytes(UTF_8), zone.getBytes(UTF_8))
        new Entry(Refusal.catching(program), bytes.length)
    }
}

private object Refusal {

  /** Whatever keeps a UDF from compiling leaves it to Python, with the last line of the error as the reason. */
  def catching[T](work: => T): Either[String, T] =
    try Right(work)
    catch {
      case NonFatal(error) =>
        Option(TaskContext.get()).foreach(_.killTaskIfInterrupted())
        Left(Option(error.getMessage).flatMap(_.strip.linesIterator.toSeq.lastOption).getOrElse(error.toString))
    }
}

private object Digest {
  def of(parts: Seq[Array[Byte]]): String = {
    val digest = MessageDigest.getInstance("SHA-256")
    for (part <- parts) {
      digest.update(s"${part.length}:".getBytes(UTF_8))
      digest.update(part)
    }
    HexFormat.of().formatHex(digest.digest())
  }
}
