// Finds what can be dropped by search: from each of some values that can be, as far either way as bounds can prove.

#include "compiler/input_filter.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "common/owned_column.h"
#include "compiler/bounded_run.h"
#include "compiler/result_test.h"
#include "runtime/decimal/wide_integer.h"

namespace firesteel::compiler {
namespace {

struct Span {
  int64_t first;
  int64_t last;
};

// Numbers the values of a type in SQL's order.
class Scale {
 public:
  static std::optional<Scale> of(const DataType& type) {
    const Storage storage = storage_of(type);
    if (storage == Storage::Float) return Scale(type, position_of<int32_t>(HUGE_VALF));
    if (storage == Storage::Double) return Scale(type, position_of<int64_t>(HUGE_VAL));
    if (storage < Storage::Int8 || storage > Storage::Int64 || type.is(TypeId::Null)) return std::nullopt;
    if (type.is(TypeId::Decimal)) return Scale(type, runtime::powers_of_ten<int64_t>[type.precision()] - 1);
    return Scale(type, INT64_MAX >> (64 - 8 * cell_size(storage)));
  }

  Span all() const {
    return {type_.is(TypeId::Decimal) ? -greatest_ : ~greatest_, greatest_ + (type_.is_floating() ? 1 : 0)};
  }

  bool ends_in_nan() const { return type_.is_floating(); }

  Value at(int64_t position) const {
    if (type_.is(TypeId::Decimal)) return {Int128{position}};
    if (!type_.is_floating()) return {position};
    if (position > greatest_) return {std::nan("")};
    const int64_t bits = position < 0 ? ~position : position;
    const double size =
        type_.is(TypeId::Float) ? std::bit_cast<float>(static_cast<int32_t>(bits)) : std::bit_cast<double>(bits);
    return {position < 0 ? -size : size};
  }

  // Some of every magnitude, ascending.
  std::vector<int64_t> landmarks() const {
    constexpr int magnitudes = 63;
    std::vector<int64_t> positions = {0};
    for (int power = 0; power < magnitudes; ++power) {
      const double size = std::ldexp(1, power) / 256;
      const int64_t position = type_.is(TypeId::Double)  ? position_of<int64_t>(size)
                               : type_.is(TypeId::Float) ? position_of<int32_t>(static_cast<float>(size))
                                                         : int64_t{1} << power;
      if (position <= greatest_) positions.insert(positions.end(), {position, -position});
    }
    std::ranges::sort(positions);
    return positions;
  }

 private:
  Scale(DataType type, int64_t greatest) : type_(std::move(type)), greatest_(greatest) {}

  template <class Bits>
  static int64_t position_of(auto positive) {
    return std::bit_cast<Bits>(positive);
  }

  DataType type_;
  int64_t greatest_;  // but for NaN
};

class Prover {
 public:
  Prover(const Program& program, const ResultTest& test, KnownArguments known)
      : program_(program),
        context_(program.constants.python_minor(), nullptr),
        run_(program, context_, [&](const Bounds& result) { return !may_pass(test, program.result->type, result); }) {
    context_.set_local_zone(program.constants.local_zone());
    for (size_t i = 0; i < program.arguments.size(); ++i) {
      cells_.push_back(std::make_unique<OwnedColumn>(program.arguments[i]->type, 2));
      arguments_.push_back(known[i] ? exactly(i, *known[i]) : anything(i));
    }
  }

  bool can_drop() { return run_.always_unwanted(arguments_); }

  bool can_drop(size_t argument, const Value& low, const std::optional<Value>& high = std::nullopt) {
    arguments_[argument] = high ? between(argument, low, *high) : exactly(argument, low);
    return can_drop();
  }

 private:
  std::optional<python::Value> read(size_t argument, const Value& value, size_t row) {
    const python::ColumnType& type = *program_.arguments[argument];
    write_value(type.type, value, *cells_[argument], row);
    const python::Value cell = python::read_cell(context_, type, cells_[argument]->view(), row);
    if (!context_.failed()) return cell;
    context_.recover();
    return std::nullopt;
  }

  ArgumentBounds exactly(size_t argument, const Value& value) {
    if (value.is_null()) return {.may_be_null = true};
    if (program_.arguments[argument]->type.is_nested()) return anything(argument);
    const std::optional<python::Value> cell = read(argument, value, 0);
    return cell ? ArgumentBounds{Bounds::point(*cell)} : ArgumentBounds{.may_fail = true};
  }

  ArgumentBounds between(size_t argument, const Value& low, const Value& high) {
    const std::optional<python::Value> first = read(argument, low, 0);
    const std::optional<python::Value> last = read(argument, high, 1);
    return first && last ? ArgumentBounds{Bounds::around(context_, std::array{*first, *last})}
                         : ArgumentBounds{.may_fail = true};
  }

  ArgumentBounds anything(size_t argument) {
    const python::ColumnType& type = *program_.arguments[argument];
    const std::optional<Scale> scale = Scale::of(type.type);
    ArgumentBounds bounds = scale ? between(argument, scale->at(scale->all().first), scale->at(scale->all().last))
                                  : ArgumentBounds{.present = Bounds{type.kind}, .may_fail = type.kind > Kind::Bytes};
    bounds.may_be_null = type.nullable;
    return bounds;
  }

  const Program& program_;
  python::Context context_;
  BoundedRun run_;
  std::vector<std::unique_ptr<OwnedColumn>> cells_;
  std::vector<ArgumentBounds> arguments_;
};

using CanDrop = std::function<bool(int64_t from, int64_t to)>;

// The furthest position towards `limit` up to which all can be dropped, as `start` can.
int64_t reach(const CanDrop& can_drop, int64_t start, int64_t limit) {
  // What cannot be proved as a whole may be in parts, as on both sides of a branch.
  constexpr int most_parts = 6;
  const int64_t step = limit > start ? 1 : -1;
  int64_t reached = start;
  for (int part = 0; part < most_parts && reached != limit; ++part) {
    if (!can_drop(reached + step, reached + step)) break;
    start = reached += step;
    if (can_drop(start, limit)) return limit;
    if (!can_drop(start, start + step)) continue;
    for (int64_t beyond = limit, middle = 0; (middle = std::midpoint(reached, beyond)) != reached;)
      (can_drop(start, middle) ? reached : beyond) = middle;
  }
  return reached;
}

// Ascending and apart. None if they would be too many to be of use.
std::vector<Span> spans_to_drop(const Scale& scale, const CanDrop& can_drop) {
  constexpr size_t most_spans = 6;
  std::vector<Span> spans;
  for (const int64_t landmark : scale.landmarks()) {
    if ((!spans.empty() && landmark <= spans.back().last) || !can_drop(landmark, landmark)) continue;

    const int64_t floor = spans.empty() ? scale.all().first : spans.back().last + 1;
    const Span span{reach(can_drop, landmark, floor), reach(can_drop, landmark, scale.all().last)};
    if (span.first == span.last) continue;
    if (!spans.empty() && span.first == floor) {
      spans.back().last = span.last;
    } else {
      spans.push_back(span);
    }
  }
  // Statistics say nothing of NaN, so a range that takes it in skips no row group.
  const int64_t last = scale.all().last;
  if (scale.ends_in_nan() && !spans.empty() && spans.back().last < last && can_drop(last, last))
    spans.push_back({last, last});
  return spans.size() <= most_spans ? spans : std::vector<Span>();
}

}  // namespace

bool must_keep(const Program& program, const ResultTest& test, KnownArguments arguments) {
  return !Prover(program, test, arguments).can_drop();
}

std::optional<KeptValues> values_to_keep(const Program& program, const ResultTest& test, KnownArguments arguments,
                                         size_t argument) {
  const python::ColumnType& type = *program.arguments[argument];
  const std::optional<Scale> scale = Scale::of(type.type);
  if (!scale) return std::nullopt;
  Prover prover(program, test, arguments);
  int proofs_left = 3000;
  const std::vector<Span> dropped = spans_to_drop(*scale, [&](int64_t from, int64_t to) {
    // Positions, unlike values, tell the two zeros apart.
    const std::optional<Value> high = from == to ? std::nullopt : std::optional(scale->at(std::max(from, to)));
    return --proofs_left > 0 && prover.can_drop(argument, scale->at(std::min(from, to)), high);
  });
  if (dropped.empty()) return std::nullopt;

  KeptValues kept{.null = type.nullable && !prover.can_drop(argument, {})};
  std::optional<Value> low;
  for (const Span& span : dropped) {
    if (span.first > scale->all().first) kept.ranges.push_back({low, scale->at(span.first - 1)});
    if (span.last == scale->all().last) return kept;
    low = scale->at(span.last + 1);
  }
  kept.ranges.push_back({low, std::nullopt});
  return kept;
}

}  // namespace firesteel::compiler
