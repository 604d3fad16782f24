package org.apache.spark.sql.firesteel

import org.apache.parquet.format.converter.ParquetMetadataConverter.SKIP_ROW_GROUPS
import org.apache.parquet.hadoop.util.HadoopInputFile

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.CatalystTypeConverters.{convertToCatalyst, convertToScala}
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.catalyst.trees.TreePattern.PYTHON_UDF
import org.apache.spark.sql.execution.datasources.{HadoopFsRelation, LogicalRelation}
import org.apache.spark.sql.execution.datasources.parquet.{ParquetFileFormat, ParquetFooterReader}
import org.apache.spark.sql.types.{DateType, DecimalType, DoubleType, FloatType, IntegralType, TimestampType}
import org.apache.spark.util.ThreadUtils

/** Writes conditions on a scan's columns for the rows that a UDF must be given. `filters` hold for them anyway. */
private final class KeptRows(session: SparkSession, scan: LogicalPlan, filters: Seq[Expression]) {
  private val files = Some(scan).collect { case table: LogicalRelation => table.relation }.collect {
    case relation: HadoopFsRelation => relation
  }
  private val partitionColumns =
    files.toSeq.flatMap(each => scan.resolve(each.partitionSchema, session.sessionState.conf.resolver))
  private lazy val folders = files.toSeq.flatMap { relation =>
    val onFolders = filters.filter { filter =>
      filter.references.nonEmpty && filter.references.subsetOf(AttributeSet(partitionColumns)) &&
      !filter.containsPattern(PYTHON_UDF)
    }
    relation.location.listFiles(onFolders, Nil)
  }

  /** All hold for each row that has to be kept. There are none where nothing can be said. */
  def conditions(arguments: Seq[Expression], filter: InputFilter): Seq[Expression] = {
    val known = arguments.map(Some(_).collect { case constant: Literal => constant })
    if (!filter.mustKeep(Seq(known)).head) return Seq(Literal.FalseLiteral)
    val onData = arguments.zipWithIndex.flatMap {
      case (column: Attribute, index) if scan.outputSet.contains(column) && levelOf(column) < 0 =>
        filter.valuesToKeep(known, index, column.dataType).filter(canBePushed(column, _)).map(within(column, _))
      case _ => None
    }
    onFolders(arguments, known, filter) ++ onData
  }

  private def levelOf(value: Expression): Int = partitionColumns.indexWhere(_.semanticEquals(value))

  private def anyOf(cases: Seq[Expression]): Expression = cases.reduceOption(Or).getOrElse(Literal.FalseLiteral)

  private def within(column: Attribute, kept: KeptValues): Expression = {
    val ends = kept.ranges.map { case (low, high) => (low.filter(reachesScan), high.filter(reachesScan)) }
    val ranges = ends.map {
      case (Some(low), Some(high)) if low == high && withZero(low, 0.0).isEmpty => EqualTo(column, low)
      case (low, high) =>
        val limits = low.map(end => GreaterThanOrEqual(column, withZero(end, -0.0).getOrElse(end))) ++
          high.map(end => LessThanOrEqual(column, withZero(end, 0.0).getOrElse(end)))
        limits.reduceOption[Expression](And).getOrElse(IsNotNull(column))
    }
    anyOf(ranges ++ Option.when(kept.nulls)(IsNull(column)))
  }

  /** A scan gets dates and times in Java's old calendar, which moves those that it lacks, such as 1582-10-10. */
  private def reachesScan(end: Literal): Boolean = end.dataType match {
    case DateType | TimestampType => convertToCatalyst(convertToScala(end.value, end.dataType)) == end.value
    case _ => true
  }

  /** `zero` in the place of either zero of a float. Spark takes them for one, but Parquet's filters tell them apart. */
  private def withZero(end: Literal, zero: Double): Option[Literal] = Some(end.value).collect {
    case number: Double if number == 0 => Literal(zero)
    case number: Float if number == 0 => Literal(zero.toFloat)
  }

  /** The values of partition columns are few and known, so each is tried. */
  private def onFolders(
      arguments: Seq[Expression],
      known: Seq[Option[Literal]],
      filter: InputFilter
  ): Seq[Expression] = {
    val places = arguments.indices.filter(index => levelOf(arguments(index)) >= 0)
    if (places.isEmpty) return Nil
    val rows = folders.map { folder =>
      places.foldLeft(known) { (row, index) =>
        val dataType = arguments(index).dataType
        row.updated(index, Some(Literal(folder.values.get(levelOf(arguments(index)), dataType), dataType)))
      }
    }.distinct
    val kept = rows.zip(filter.mustKeep(rows)).collect { case (row, true) => row }
    if (kept.size == rows.size) return Nil
    places.map { index =>
      val (nulls, values) = kept.flatMap(_(index)).distinct.partition(_.value == null)
      val among = Option.when(values.nonEmpty) {
        if (values.size > session.sessionState.conf.optimizerInSetConversionThreshold) {
          InSet(arguments(index), values.map(_.value).toSet)
        } else In(arguments(index), values)
      }
      anyOf(among.toSeq ++ nulls.map(_ => IsNull(arguments(index))))
    }
  }

  private def canBePushed(column: Attribute, kept: KeptValues): Boolean = column.dataType match {
    case _: IntegralType | _: DecimalType => true
    // A database may refuse the ends of other ranges, such as an infinity or the year 0, or round them.
    case _ if files.isEmpty => false
    // In SQL, NaN is the greatest number. Many writers leave it out of their statistics, so a scan would skip it.
    case DoubleType | FloatType => kept.ranges.forall(_._2.nonEmpty) || statisticsShowNaN
    case _ => true
  }

  private lazy val statisticsShowNaN: Boolean = files.exists { relation =>
    !relation.fileFormat.isInstanceOf[ParquetFileFormat] || {
      val statuses = folders.flatMap(_.files).map(_.fileStatus)
      val hadoop = session.sessionState.newHadoopConfWithOptions(relation.options)
      def writers = ThreadUtils.parmap(statuses, "firesteel-footers", KeptRows.FooterThreads) { status =>
        ParquetFooterReader
          .readFooter(HadoopInputFile.fromStatus(status, hadoop), SKIP_ROW_GROUPS)
          .getFileMetaData
          .getCreatedBy
      }
      statuses.size <= KeptRows.MostFooters && Refusal
        .catching(writers.forall(_.startsWith("parquet-mr")))
        .contains(true)
    }
  }
}

private object KeptRows {
  private val MostFooters = 256
  private val FooterThreads = 16
}
