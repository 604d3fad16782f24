package org.apache.spark.sql.firesteel

import java.io.{File, IOException}
import java.nio.charset.StandardCharsets.UTF_8
import java.util.concurrent.ConcurrentHashMap

import scala.jdk.CollectionConverters._

import org.apache.spark.api.python.PythonFunction

/**
 * A UDF's bytecode and captured values, as firesteel/cluster/planner.py describes them for the compiler.
 *
 * @param traits
 *   of the interpreter that took it
 * @param isPortable
 *   whether every interpreter with those traits would take the same
 * @param readsZone
 *   whether the code may ask for its process's time zone
 */
final case class Snapshot(bytes: Array[Byte], traits: String, isPortable: Boolean, readsZone: Boolean)

object Snapshot {
  private val knownTraits = new ConcurrentHashMap[(String, Map[String, String]), Option[String]]

  def take(python: String, chain: Seq[PythonFunction], mode: Mode): Snapshot = {
    val takesSeries = if (mode == Mode.Pandas) Array[Byte](1) else Array.emptyByteArray
    val question = takesSeries +: chain.map(_.command.toArray)
    val answer = Spark43.askWorker("pyspark_firesteel", python, variables(chain.head), chain, question)
    Snapshot(answer(0), new String(answer(1), UTF_8), answer(2).nonEmpty, answer(3).nonEmpty)
  }

  /** Those of the interpreter that would run `function` on this machine. None if there is no such interpreter. */
  def traitsHere(function: PythonFunction): Option[String] =
    knownTraits.computeIfAbsent((function.pythonExec, variables(function)), key => askForTraits(key._1, key._2))

  private def askForTraits(python: String, variables: Map[String, String]): Option[String] = {
    val command = new ProcessBuilder(python, "-m", "firesteel.cluster.traits")
    command.redirectError(ProcessBuilder.Redirect.DISCARD).environment().putAll(variables.asJava)
    try Some(new String(command.start().getInputStream.readAllBytes(), UTF_8))
    catch { case _: IOException => None }
  }

  /** Python imports our modules from the jar, so they always suit its compiler. */
  private def variables(function: PythonFunction): Map[String, String] = {
    val own = function.envVars.asScala.toMap
    own.updated("PYTHONPATH", (s"${Native.jar}/python" +: own.get("PYTHONPATH").toSeq).mkString(File.pathSeparator))
  }
}
