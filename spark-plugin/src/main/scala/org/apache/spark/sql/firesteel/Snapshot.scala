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
final case class Snapshot(bytes: Array[Byte], traits: Snapshot.Traits, isPortable: Boolean, readsZone: Boolean) {

  /** Whether this machine's interpreter would take the same. What it lacks, be it pandas or itself, cannot differ. */
  def holdsHere(function: PythonFunction): Boolean = Snapshot.traitsHere(function).forall { here =>
    isPortable && here.nonEmpty && traits.forall { case (name, value) => here.get(name).forall(_ == value) }
  }
}

object Snapshot {
  type Traits = Map[String, String]

  private val knownTraits = new ConcurrentHashMap[(String, Map[String, String]), Option[Traits]]

  def take(python: String, chain: Seq[PythonFunction], mode: Mode): Snapshot = {
    val takesSeries = if (mode == Mode.Pandas) Array[Byte](1) else Array.emptyByteArray
    val question = takesSeries +: chain.map(_.command.toArray)
    val answer = Spark43.askWorker("pyspark_firesteel", python, variables(chain.head), chain, question)
    Snapshot(answer(0), parseTraits(answer(1)), answer(2).nonEmpty, answer(3).nonEmpty)
  }

  /** Those of the interpreter that would run `function` here. None if there is none, and empty if it cannot say. */
  private def traitsHere(function: PythonFunction): Option[Traits] =
    knownTraits.computeIfAbsent((Spark43.pythonOf(function), variables(function)), (askForTraits _).tupled(_))

  private def askForTraits(python: String, variables: Map[String, String]): Option[Traits] = {
    val command = new ProcessBuilder(python, "-m", "firesteel.cluster.traits")
    command.redirectError(ProcessBuilder.Redirect.DISCARD).environment().putAll(variables.asJava)
    try Some(parseTraits(command.start().getInputStream.readAllBytes()))
    catch { case _: IOException => None }
  }

  private def parseTraits(lines: Array[Byte]): Traits =
    new String(lines, UTF_8).linesIterator.collect { case s"trait $name=$value" => name -> value }.toMap

  /** Python imports our modules from the jar, so they always suit its compiler. */
  private def variables(function: PythonFunction): Map[String, String] = {
    val own = function.envVars.asScala.toMap
    own.updated("PYTHONPATH", (s"${PluginJar.file}/python" +: own.get("PYTHONPATH").toSeq).mkString(File.pathSeparator))
  }
}
