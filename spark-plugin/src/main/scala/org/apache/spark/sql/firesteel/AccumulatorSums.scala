package org.apache.spark.sql.firesteel

import scala.collection.mutable

import org.apache.spark.api.python.PythonFunction

/** What a kernel has added to PySpark's accumulators in one task. Ints have no limit, as in Python. */
private final class AccumulatorSums {
  private val ints = mutable.LongMap[BigInt]()
  private val floats = mutable.LongMap[Double]()

  /** Takes what Native.sums gives. */
  def add(sums: Array[Long]): Unit = for (i <- sums.indices by 3) {
    val (id, isFloat, bits) = (sums(i), sums(i + 1) == 1, sums(i + 2))
    if (isFloat) floats(id) = floats.getOrElse(id, 0.0) + java.lang.Double.longBitsToDouble(bits)
    else ints(id) = ints.getOrElse(id, BigInt(0)) + bits
  }

  def moveTo(function: PythonFunction): Unit = {
    for ((id, sum) <- ints) Spark43.addToAccumulator(function, id, sum.bigInteger)
    for ((id, sum) <- floats) Spark43.addToAccumulator(function, id, sum)
    ints.clear()
    floats.clear()
  }
}
