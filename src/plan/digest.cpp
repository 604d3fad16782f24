#include "plan/digest.h"

#include <algorithm>

#include "common/owned_column.h"
#include "plan/file_set.h"
#include "plan/python_map.h"
#include "plan/stored_table.h"
#include "plan/udf_site.h"
#include "runtime/hash/digest.h"

namespace firesteel::plan {
namespace {

std::string sha256(std::string_view bytes) {
  Arena arena;
  return std::string(runtime::digest(runtime::DigestKind::Sha256, bytes, arena));
}

// Whether it only renames the columns of its input.
bool is_renaming(const Node& node) {
  if (!node.is<Project>() || node.output.size() != node.input()->output.size()) return false;
  std::unordered_map<ColumnId, ColumnId> copied;
  for (size_t i = 0; i < node.exprs.size(); ++i) {
    const auto* column = node.exprs[i]->as<ColumnRef>();
    if (column == nullptr) return false;
    copied[node.defined[i]->id] = column->id;
  }
  return std::ranges::equal(node.output, node.input()->output, [&](const ColumnPtr& own, const ColumnPtr& given) {
    const auto source = copied.find(own->id);
    return (source == copied.end() ? own->id : source->second) == given->id && own->field.type == given->field.type;
  });
}

}  // namespace

// Writes one operator, with a number for each column. Structured bindings make sure that no member is left out.
class Digests::Writer {
 public:
  Writer(Digests& digests, const Node& node) : digests_(digests) {
    for (const PlanPtr& input : node.inputs) {
      write(digests.of(*input));
      for (const ColumnPtr& column : input->output) number(column->id);
    }
    if (node.is<Range>() && !node.output.empty()) number(node.output[0]->id);
    write(node.kind, node.exprs);
    for (const ColumnPtr& column : node.defined) {
      number(column->id);
      write(column->field.type);
    }
    for (const ColumnPtr& column : node.output) write(column->id);
  }

  const std::string& text() const { return text_; }

 private:
  void number(ColumnId id) { numbers_[id] = next_number_++; }
  void number(const std::vector<ColumnId>& ids) {
    for (const ColumnId id : ids) number(id);
  }

  template <class... Parts>
  void write(const Parts&... parts) {
    (add(parts), ...);
  }

  template <class T>
    requires std::is_arithmetic_v<T> || std::is_enum_v<T>
  void add(T value) {
    text_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  template <class T>
  void add(const std::vector<T>& items) {
    add(items.size());
    for (const T& item : items) add(item);
  }
  template <class T>
  void add(const std::optional<T>& item) {
    add(item.has_value());
    if (item) add(*item);
  }
  template <class... Kinds>
  void add(const std::variant<Kinds...>& kind) {
    add(kind.index());
    std::visit([this](const auto& chosen) { this->add(chosen); }, kind);
  }
  template <class T>
    requires std::is_empty_v<T>
  void add(const T& /*marker*/) {}

  void add(const std::string& text) {
    add(text.size());
    text_ += text;
  }
  void add_address(const void* address) { add(reinterpret_cast<uintptr_t>(address)); }
  void add(Int128 value) { write(static_cast<uint64_t>(value), static_cast<uint64_t>(value >> 64)); }
  void add(const Value& value) { add(value.content); }
  void add(const DataType& type) { add(type.sql()); }
  void add(const Field& field) { write(field.name, field.type); }
  void add(const SortDirection& direction) { write(direction.ascending, direction.nulls_first); }

  // A column of an enclosing query is known only by its id.
  void add(ColumnId id) {
    const auto found = numbers_.find(id);
    write(found != numbers_.end(), found != numbers_.end() ? found->second : static_cast<uint64_t>(id));
  }

  void add(const PythonFunctionPtr& function) {
    if (!function) return add(false);
    std::string& command = digests_.known_[function.get()];
    if (command.empty()) command = sha256(function->command);
    write(true, command, function->eval_type, function->return_type);
  }

  void add(const ExprPtr& expr) { write(expr->kind, expr->type, expr->children); }
  void add(const Literal& literal) { add(literal.value); }
  void add(const ColumnRef& column) { add(column.id); }
  void add(const RowProperty& property) { add(property.kind); }
  void add(const Lambda& lambda) { number(lambda.parameters); }
  void add(const FrameBound& bound) { write(bound.kind, bound.offset_type, bound.offset); }

  void add(const Call& call) {
    const Routine& routine = *call.routine;
    write(routine.name, routine.variant, routine.sql);
    add_address(routine.deterministic ? nullptr : &routine);
  }

  void add(const AggregateCall& call) {
    const auto& [function, distinct, has_filter, order, sees_row_order, needs_window, rejects_frame, ignore_nulls,
                 python, keywords] = call;
    write(function, distinct, has_filter, order, sees_row_order, needs_window, rejects_frame, ignore_nulls, python,
          keywords);
  }

  void add(const WindowCall& call) {
    const auto& [function, partition_keys, order, frame] = call;
    write(function, partition_keys, order, frame.counts_rows, frame.lower, frame.upper);
  }

  void add(const Generator& generator) {
    const auto& [columns, with_position, spreads, outer] = generator;
    write(columns, with_position, spreads, outer);
  }

  void add(const UdfCall& call) {
    for (const std::shared_ptr<UdfSite>& site : call.chain) {
      add(site->function());
      add_address(site->function()->deterministic ? nullptr : site.get());
    }
    add(call.keywords);
  }

  void add(const Subquery& subquery) {
    const auto& [kind, query, outer_columns] = subquery;
    write(kind, digests_.of(*query), outer_columns);
  }

  void add(const Range& range) {
    const auto& [start, step, rows, partitions] = range;
    write(start, step, rows, partitions);
  }

  // A few rows, as of VALUES, are told by what they hold.
  void add(const LocalScan& scan) {
    constexpr size_t few_rows = 100;
    const auto& [table, columns, partitions] = scan;
    number(columns);
    write(partitions, table->rows(), table->fields());
    if (table->rows() > few_rows) return add_address(table.get());
    const std::vector<ColumnView> views = table->views();
    for (size_t i = 0; i < views.size(); ++i) {
      for (size_t row = 0; row < table->rows(); ++row) add(read_value(table->fields()[i].type, views[i], row));
    }
  }

  // As in Spark, by where the files are and not by which they are.
  void add(const FileScan& scan) {
    const FileSet& files = *scan.files;
    number(scan.columns);
    write(files.table != nullptr, files.format, files.roots, files.data_fields, files.partition_fields);
    if (files.table) write(files.table->name.database, files.table->name.table);
    for (const auto& [key, value] : files.options) write(key, value);
  }

  void add(const RddScan& scan) {
    number(scan.columns);
    add_address(scan.rows.get());
  }

  void add(const CacheScan& scan) {
    number(scan.columns);
    add_address(scan.rows.get());
  }

  void add(const MapPartitions& partitions) {
    const auto& [function, keys, order, arguments, keywords, details] = *partitions.map;
    write(function, keys, order, arguments, keywords, details.size());
    for (const auto& [key, value] : details) write(key, value);
  }

  void add(const Recursion& recursion) {
    const auto& [previous, enough_rows] = recursion;
    write(previous, enough_rows);
  }

  void add(const Limit& limit) {
    const auto& [count, offset, from_end, keeps_partitions] = limit;
    write(count, offset, from_end, keeps_partitions);
  }

  void add(const Repartition& repartition) {
    const auto& [method, count, directions] = repartition;
    write(method, count, directions);
  }

  void add(const Project& /*project*/) {}
  void add(const Filter& /*filter*/) {}
  void add(const Shared& /*shared*/) {}
  void add(const Aggregate& aggregate) { write(aggregate.keys, aggregate.grouping_sets); }
  void add(const SetOperation& set) { write(set.op, set.all); }
  void add(const Join& join) { write(join.type, join.outer_columns); }
  void add(const Sort& sort) { write(sort.directions, sort.global); }

  Digests& digests_;
  std::unordered_map<ColumnId, uint64_t> numbers_;
  uint64_t next_number_ = 0;
  std::string text_;
};

const std::string& Digests::of(const Node& node) {
  if (const auto found = known_.find(&node); found != known_.end()) return found->second;
  std::string digest = is_renaming(node) ? of(*node.input()) : sha256(Writer(*this, node).text());
  return known_[&node] = std::move(digest);
}

}  // namespace firesteel::plan
