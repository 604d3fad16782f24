package org.apache.spark.sql.firesteel

import org.apache.spark.TaskContext
import org.apache.spark.api.python.PythonFunction
import org.apache.spark.util.TaskInterruptListener

/** One task's use of a kernel. It owns native memory until it is closed, which any thread may do at any time. */
final class KernelTask(private var handle: Long, function: PythonFunction, task: TaskContext) {
  private val running = new Object
  private val sums = new AccumulatorSums

  task.addTaskInterruptListener(new TaskInterruptListener {
    override def onTaskInterrupted(context: TaskContext, reason: String): Unit = cancel()
  })

  /** Fills `result`, and gives the number of rows that exited. */
  def run(arguments: Seq[PackedColumn], rows: Int, result: PackedColumn): Int = running.synchronized {
    if (handle == 0) throw new IllegalStateException("A compiled UDF was used after its task had ended.")
    for ((argument, index) <- arguments.zipWithIndex) argument.send(handle, index, rows)
    val dataBytes =
      try Native.run(handle, rows)
      finally task.killTaskIfInterrupted()
    val output = Native.output(handle)
    if (output.nonEmpty) System.err.write(output, 0, output.length)
    sums.add(Native.sums(handle))
    result.receive(handle, rows, dataBytes)
  }

  def close(): Unit = {
    cancel()
    running.synchronized(synchronized {
      if (handle != 0) Native.finish(handle)
      handle = 0
      sums.moveTo(function)
    })
  }

  private def cancel(): Unit = synchronized(if (handle != 0) Native.cancel(handle))
}
