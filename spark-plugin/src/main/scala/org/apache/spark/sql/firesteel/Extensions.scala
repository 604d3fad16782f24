package org.apache.spark.sql.firesteel

import org.apache.spark.SparkContext
import org.apache.spark.sql.{SparkSessionExtensions, SparkSessionExtensionsProvider}

/**
 * The way in. Spark finds it as a service, which leaves `spark.sql.extensions` to the user. It loads on any version of
 * Spark, so it touches nothing else of ours until it knows the version.
 */
class Extensions extends SparkSessionExtensionsProvider {
  override def apply(extensions: SparkSessionExtensions): Unit = {
    val version = org.apache.spark.SPARK_VERSION
    if (version.startsWith(Spark43.Version + ".")) Rules.inject(extensions) else Extensions.warnOnce(version)
  }
}

private object Extensions {
  private var hasWarned = false

  def warnOnce(version: String): Unit = synchronized {
    if (!hasWarned) {
      System.err.println(
        "firesteel: the plugin is for Apache Spark " + Spark43.Version + ", and this is " + version +
          ". It is off, and UDFs run in Python as usual."
      )
    }
    hasWarned = true
  }
}

private object Rules {
  def inject(extensions: SparkSessionExtensions): Unit = {
    val compiler = new UdfCompiler
    extensions.injectPreCBORule(new DeriveScanFilters(_, compiler))
    extensions.injectPlannerStrategy(session => new UdfStrategy(session, compiler))
    extensions.injectColumnar(_ => ReadBatchesDirectly)
    extensions.injectResolutionRule(new Reports.Answer(_))
    SparkContext.getActive.foreach(Advice.listenTo)
    Native.loadInBackground()
  }
}
