package org.apache.spark.sql.firesteel

import java.io.{File, InputStream}
import java.nio.charset.StandardCharsets.UTF_8
import java.nio.file.Files

import scala.util.Using
import scala.util.control.NonFatal

import org.apache.spark.util.Utils

final class NativeFailure(message: Array[Byte]) extends RuntimeException(new String(message, UTF_8))

/** The kernel library, as src/jni/exports.cpp describes it. A `Long` is a handle. */
private[firesteel] object Native {
  private type Bytes = Array[Byte]

  @native def compile(snapshot: Bytes, mode: Int, columns: Bytes, timeZone: Bytes): Long
  @native def mayChangeArguments(udf: Long): Boolean
  @native def rowsToKeep(udf: Long, question: Bytes): Bytes
  @native def rangesToKeep(udf: Long, question: Bytes, argument: Int): Bytes
  @native def release(udf: Long): Unit

  @native def start(udf: Long, isAuto: Boolean): Long
  @native def setArgument(
      task: Long,
      index: Int,
      states: Bytes,
      stateBytes: Int,
      cells: Bytes,
      cellBytes: Int,
      data: Bytes,
      dataBytes: Int,
      selection: Bytes,
      selectionBytes: Int
  ): Unit
  @native def run(task: Long, rows: Int): Int
  @native def fetchResult(task: Long, states: Bytes, cells: Bytes, data: Bytes): Int
  @native def output(task: Long): Bytes
  @native def sums(task: Long): Array[Long]
  @native def cancel(task: Long): Unit
  @native def finish(task: Long): Unit

  /** Why the library cannot be used in this JVM, if it cannot. */
  lazy val failure: Option[String] =
    try {
      load()
      None
    } catch {
      case error @ (NonFatal(_) | _: LinkageError) =>
        val reason = s"the kernel library does not load: ${error.getMessage}"
        System.err.println(s"firesteel: $reason. UDFs run in Python here.")
        Some(reason)
    }

  def loadInBackground(): Unit = {
    val thread = new Thread(() => { val _ = failure }, "firesteel-load")
    thread.setDaemon(true)
    thread.start()
  }

  /** The index names the library and then those that it links. Once they are loaded, their files can go. */
  private def load(): Unit = {
    val names = Using.resource(open("index"))(in => new String(in.readAllBytes(), UTF_8)).linesIterator.toSeq
    val folder = Utils.createTempDir(namePrefix = "firesteel")
    try {
      for (name <- names) Using.resource(open(name))(Files.copy(_, new File(folder, name).toPath))
      System.load(new File(folder, names.head).getAbsolutePath)
    } finally Utils.deleteRecursively(folder)
  }

  private def open(name: String): InputStream = getClass.getResourceAsStream(s"/native/$name")
}
