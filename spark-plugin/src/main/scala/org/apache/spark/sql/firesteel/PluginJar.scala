package org.apache.spark.sql.firesteel

import java.io.File

import org.apache.spark.SparkContext

private object PluginJar {

  /** Where it lies on this machine. */
  def file: File = new File(getClass.getProtectionDomain.getCodeSource.getLocation.toURI)

  /**
   * The jar may be on the driver's class path alone, or the script may have replaced `spark.jars`. A session with jars
   * of its own no longer gets the application's, so only such a session is given this one.
   */
  def ship(context: SparkContext): Unit = synchronized {
    def isMissing = !context.isLocal && !Spark43.jarsOfExecutors(context).contains(file.getName)
    for (session <- Seq(None, Spark43.artifacts)) {
      if (isMissing) Spark43.withArtifacts(session)(context.addJar(file.toURI.toString))
    }
  }
}
