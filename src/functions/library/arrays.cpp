#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/names.h"
#include "functions/library/collections.h"
#include "functions/ordering.h"
#include "functions/registry.h"
#include "functions/value_text.h"
#include "runtime/text/text_builder.h"

namespace firesteel::functions {
namespace {

using Refs = std::vector<Ref>;

Refs refs_of(Ref array) {
  Refs refs;
  refs.reserve(array.elements().size);
  for (const Ref element : array.elements()) refs.push_back(element);
  return refs;
}

Error invalid_parameter(std::string_view parameter, std::string_view problem) {
  return {ErrorKind::Runtime, "INVALID_PARAMETER_VALUE." + ascii_upper(parameter),
          fmt::format("The value of parameter(s) `{}` in `slice` is invalid: {}.", parameter, problem)};
}

// An array whose elements `pick` takes from the arguments.
ExprPtr rearrange(Call& call, Exprs arguments, const DataType& type, std::function<Refs(const Row&)> pick,
                  int properties = 0) {
  return call.dynamic(
      std::move(arguments), type,
      [type, pick = std::move(pick)](const Row& row) {
        row[0].is_null() ? row.result.set_null() : row.result.set_list(type, pick(row));
      },
      properties);
}

ExprPtr make_array(Call& call) {
  const Exprs values = call.unify(call.arguments());
  const DataType element = values.empty() ? TypeId::Null : values[0]->type;
  const bool has_null = std::ranges::any_of(values, [](const ExprPtr& value) { return value->nullable; });
  return call.dynamic(
      values, DataType::array(element, has_null),
      [element](const Row& row) {
        const Slot first = row.result.make_list(row.size());
        for (size_t i = 0; i < row.size(); ++i) (first + i).copy(element, row[i]);
      },
      SeesNulls | NeverNull);
}

ExprPtr array_repeat(Call& call) {
  const DataType element = call.type(0);
  const ExprPtr count = call.as(1, TypeId::Int);
  return call.dynamic(
      {call[0], count}, DataType::array(element, call[0]->nullable),
      [element](const Row& row) {
        if (row[1].is_null()) return row.result.set_null();
        const size_t size = std::max(row[1].as<int32_t>(), 0);
        const Slot first = row.result.make_list(size);
        for (size_t i = 0; i < size; ++i) (first + i).copy(element, row[0]);
      },
      SeesNulls | (count->nullable ? Nullable : NeverNull));
}

ExprPtr size(Call& call) {
  const DataType& type = call.type(0);
  if (!type.is(TypeId::Null) && (!type.is(TypeId::Map) || call.name() == "array_size")) call.array(0);
  const bool null_is_minus_one = !call.ansi() && call.name() != "array_size";
  return call.dynamic(
      {call[0]}, TypeId::Int,
      [](const Row& row) { row.result.set(row[0].is_null() ? -1 : static_cast<int32_t>(row[0].elements().size)); },
      null_is_minus_one ? SeesNulls | NeverNull : 0);
}

// Turns an index into a position from 0.
using Locator = int64_t (*)(int64_t index, int64_t size);

// Spark looks into an array that is written out. Otherwise it trusts only a strict element_at.
bool may_pick_null(const Call& call, const ExprPtr& index, bool strict, Locator locate) {
  const Value* number = literal_value(index);
  const Value* constant = call.text(0).starts_with("array(") ? literal_value(call[0]) : nullptr;
  const bool is_written_out = is_call_of(call[0], "array") || (constant != nullptr && !constant->is_null());
  if (!is_written_out || number == nullptr || number->is_null() || number->integer() < 0 ||
      (number->integer() == 0 && call.name() != "array item")) {
    return !strict || call.name() != "element_at" || call.type(0).element().nullable;
  }
  const size_t size = constant != nullptr ? constant->list().size() : call[0]->children.size();
  const auto position = static_cast<size_t>(locate(number->integer(), static_cast<int64_t>(size)));
  if (position >= size || call.name() == "try_element_at") return true;
  return constant != nullptr ? constant->list()[position].is_null() : call[0]->children[position]->nullable;
}

ExprPtr pick_element(Call& call, bool strict, std::string_view condition, std::string_view alternative,
                     Locator locate) {
  const DataType type = call.array(0)->type.element().type;
  const ExprPtr index = call.as(1, TypeId::Int);
  const bool nullable = may_pick_null(call, index, strict, locate);
  return call.dynamic(
      {call[0], index}, type,
      [=](const Row& row) {
        const Elements elements = row[0].elements();
        const auto size = static_cast<int64_t>(elements.size);
        const int64_t position = locate(row[1].as<int32_t>(), size);
        if (position >= 0 && position < size) return row.result.copy(type, elements[position]);
        if (!strict) return row.result.set_null();
        throw Error(
            ErrorKind::ArrayIndexOutOfBounds, std::string(condition),
            fmt::format("The index {} is out of bounds. The array has {} elements. Use {} to tolerate accessing "
                        "element at invalid index and return NULL instead.",
                        row[1].as<int32_t>(), size, alternative));
      },
      (nullable ? Nullable : 0) | (strict || call.name().ends_with("element_at") ? MayFail : 0));
}

ExprPtr item(Call& call) {
  const bool is_operator = call.name() != "get";
  if (is_operator) call.set_text(fmt::format("{}[{}]", call.text(0), call.text(1)));
  if (is_operator && !call.type(1).is_integral() && !call.type(1).is(TypeId::Null))
    throw call.wrong_type(1, R"("INTEGRAL")");
  return pick_element(call, is_operator && call.ansi(), "INVALID_ARRAY_INDEX", "the SQL function `get()`",
                      [](int64_t index, int64_t /*size*/) { return index; });
}

ExprPtr element_at(Call& call) {
  if (call.type(0).is(TypeId::Map)) return map_lookup(call);
  return pick_element(call, call.ansi() && call.name() == "element_at", "INVALID_ARRAY_INDEX_IN_ELEMENT_AT",
                      "`try_element_at`", [](int64_t index, int64_t size) {
                        if (index == 0) throw zero_index();
                        return index > 0 ? index - 1 : size + index;
                      });
}

ExprPtr slice(Call& call) {
  return rearrange(
      call, {call.array(0), call.as(1, TypeId::Int), call.as(2, TypeId::Int)}, call.type(0),
      [](const Row& row) {
        const Elements elements = row[0].elements();
        const auto size = static_cast<int64_t>(elements.size);
        const int64_t start = row[1].as<int32_t>();
        const int64_t length = row[2].as<int32_t>();
        if (start == 0)
          throw invalid_parameter("start", "Expects a positive or a negative value for `start`, but got 0");
        if (length < 0)
          throw invalid_parameter("length",
                                  fmt::format("Expects `length` greater than or equal to 0, but got {}", length));
        const int64_t first = start > 0 ? start - 1 : size + start;
        Refs refs;
        for (int64_t i = first; first >= 0 && i < std::min(size, first + length); ++i) refs.push_back(elements[i]);
        return refs;
      },
      MayFail);
}

// The array and the argument at `index`, with one type of element.
Exprs array_and_element(const Call& call, size_t index = 1) {
  const Field& element = call.array(0)->type.element();
  const std::optional<DataType> type = common_type(element.type, call.type(index), call.ansi(), Widening::Decimals);
  if (!type) {
    throw call.mismatch(
        "ARRAY_FUNCTION_DIFF_TYPES",
        fmt::format(
            "Input to {} should have been \"ARRAY\" followed by a value with same element type, but it's [{}, {}].",
            quoted_name(call.name()), quoted_type(call.type(0)), quoted_type(call.type(index))));
  }
  return {call.cast(call[0], DataType::array(*type, element.nullable)), call.cast(call[index], *type)};
}

Exprs array_and_sought(const Call& call) {
  if (call.type(1).is(TypeId::Null) && call.name() != "array_remove") {
    throw call.mismatch("NULL_TYPE",
                        fmt::format("Null typed values cannot be used as arguments of {}.", quoted_name(call.name())));
  }
  Exprs arguments = array_and_element(call);
  call.require_orderable(arguments[1]->type);
  return arguments;
}

// From 1, or 0 if it is not there.
int64_t position_of(const DataType& type, Elements elements, Ref sought) {
  for (size_t i = 0; i < elements.size; ++i) {
    if (compare(type, elements[i], sought) == 0) return static_cast<int64_t>(i) + 1;
  }
  return 0;
}

bool has_null(Elements elements) {
  for (const Ref element : elements) {
    if (element.is_null()) return true;
  }
  return false;
}

ExprPtr array_contains(Call& call) {
  const Exprs arguments = array_and_sought(call);
  return call.dynamic(
      arguments, TypeId::Boolean,
      [type = arguments[1]->type](const Row& row) {
        const bool found = position_of(type, row[0].elements(), row[1]) != 0;
        !found&& has_null(row[0].elements()) ? row.result.set_null() : row.result.set(found);
      },
      call.type(0).element().nullable ? Nullable : 0);
}

ExprPtr array_position(Call& call) {
  const Exprs arguments = array_and_sought(call);
  return call.dynamic(arguments, TypeId::Long, [type = arguments[1]->type](const Row& row) {
    row.result.set(position_of(type, row[0].elements(), row[1]));
  });
}

ExprPtr array_remove(Call& call) {
  const Exprs arguments = array_and_sought(call);
  return rearrange(call, arguments, arguments[0]->type, [type = arguments[1]->type](const Row& row) {
    Refs refs = refs_of(row[0]);
    std::erase_if(refs, [&](Ref element) { return compare(type, element, row[1]) == 0; });
    return refs;
  });
}

ExprPtr array_compact(Call& call) {
  return rearrange(call, {call.array(0)}, DataType::array(call.type(0).element().type, false), [](const Row& row) {
    Refs refs = refs_of(row[0]);
    std::erase_if(refs, [](Ref element) { return element.is_null(); });
    return refs;
  });
}

ExprPtr add_at_end(Call& call) {
  const Exprs arguments = array_and_element(call);
  return rearrange(
      call, arguments, DataType::array(arguments[1]->type),
      [at_front = call.name() == "array_prepend"](const Row& row) {
        Refs refs = refs_of(row[0]);
        refs.insert(at_front ? refs.begin() : refs.end(), row[1]);
        return refs;
      },
      SeesNulls | (arguments[0]->nullable ? Nullable : NeverNull));
}

ExprPtr array_insert(Call& call) {
  Exprs arguments = array_and_element(call, 2);
  const DataType element = arguments[1]->type;
  arguments.push_back(call.as(1, TypeId::Int));
  return call.dynamic(
      arguments, DataType::array(element),
      [element](const Row& row) {
        if (row[0].is_null() || row[2].is_null()) return row.result.set_null();
        const int64_t index = row[2].as<int32_t>();
        if (index == 0) throw zero_index();
        const Elements old = row[0].elements();
        const int64_t size = std::max(static_cast<int64_t>(old.size) + 1, std::abs(index));
        const int64_t place = index > 0 ? index - 1 : size + index;
        // An index beyond either end leaves nulls between the old elements and the new one.
        const int64_t old_start = index > 0 ? 0 : size - 1 - static_cast<int64_t>(old.size);
        const Slot first = row.result.make_list(size);
        for (int64_t i = 0; i < size; ++i) {
          const auto source = static_cast<size_t>(i - (i > place ? 1 : 0) - old_start);
          if (i == place || source < old.size) {
            (first + i).copy(element, i == place ? row[1] : old[source]);
          } else {
            (first + i).set_null();
          }
        }
      },
      SeesNulls | MayFail | (arguments[0]->nullable || arguments[2]->nullable ? Nullable : NeverNull));
}

Exprs two_arrays(const Call& call) {
  const Field& left = call.array(0)->type.element();
  const Field& right = call.array(1)->type.element();
  const std::optional<DataType> type = common_type(left.type, right.type, call.ansi(), Widening::Tightest);
  if (!type) {
    throw call.mismatch(
        "BINARY_ARRAY_DIFF_TYPES",
        fmt::format("Input to function {} should have been two \"ARRAY\" with same element type, but it's [{}, {}].",
                    quoted_name(call.name()), quoted_type(call.type(0)), quoted_type(call.type(1))));
  }
  call.require_orderable(*type);
  return {call.cast(call[0], DataType::array(*type, left.nullable)),
          call.cast(call[1], DataType::array(*type, right.nullable))};
}

std::set<Ref, ValueLess> set_of(const DataType& type, Ref array) {
  std::set<Ref, ValueLess> set(ValueLess{&type});
  for (const Ref element : array.elements()) set.insert(element);
  return set;
}

Refs without_repeats(const DataType& type, Refs refs) {
  // Most arrays have so few distinct values that a search costs less than a set.
  constexpr size_t few = 16;
  std::set<Ref, ValueLess> others(ValueLess{&type});
  size_t kept = 0;
  for (const Ref element : refs) {
    const auto is_same = [&](Ref earlier) { return compare(type, earlier, element) == 0; };
    if (std::ranges::any_of(std::span(refs).first(std::min(kept, few)), is_same)) continue;
    if (kept < few || others.insert(element).second) refs[kept++] = element;
  }
  refs.resize(kept);
  return refs;
}

ExprPtr array_distinct(Call& call) {
  call.require_orderable(call.array(0)->type);
  return rearrange(call, {normalize_key(call[0])}, call.type(0), [type = call.type(0).element().type](const Row& row) {
    return without_repeats(type, refs_of(row[0]));
  });
}

ExprPtr array_union(Call& call) { return call.invoke("array_distinct", {call.invoke("concat", two_arrays(call))}); }

ExprPtr intersect_or_except(Call& call) {
  const Exprs arrays = two_arrays(call);
  const bool intersects = call.name() == "array_intersect";
  const Field& element = arrays[0]->type.element();
  const DataType type =
      DataType::array(element.type, element.nullable && (!intersects || arrays[1]->type.element().nullable));
  return rearrange(call, {normalize_key(arrays[0]), arrays[1]}, type,
                   [intersects, type = element.type](const Row& row) {
                     const std::set<Ref, ValueLess> others = set_of(type, row[1]);
                     Refs refs = refs_of(row[0]);
                     std::erase_if(refs, [&](Ref item) { return others.contains(item) != intersects; });
                     return without_repeats(type, std::move(refs));
                   });
}

ExprPtr arrays_overlap(Call& call) {
  const Exprs arrays = two_arrays(call);
  return call.dynamic(
      arrays, TypeId::Boolean,
      [type = arrays[0]->type.element().type](const Row& row) {
        const Elements left = row[0].elements();
        const std::set<Ref, ValueLess> others = set_of(type, row[1]);
        for (const Ref element : left) {
          if (!element.is_null() && others.contains(element)) return row.result.set(true);
        }
        const bool unknown = left.size > 0 && !others.empty() && (has_null(left) || has_null(row[1].elements()));
        unknown ? row.result.set_null() : row.result.set(false);
      },
      arrays[0]->type.element().nullable || arrays[1]->type.element().nullable ? Nullable : 0);
}

ExprPtr sorted(Call& call, bool descending, bool nulls_last) {
  call.require_orderable(call.array(0)->type);
  return rearrange(call, {call[0]}, call.type(0),
                   [descending, nulls_last, type = call.type(0).element().type](const Row& row) {
                     Refs refs = refs_of(row[0]);
                     std::ranges::sort(refs, [&](Ref a, Ref b) {
                       if (a.is_null() != b.is_null()) return a.is_null() != nulls_last;
                       const int order = descending ? compare(type, b, a) : compare(type, a, b);
                       return order != 0 ? order < 0 : a.row < b.row;
                     });
                     return refs;
                   });
}

ExprPtr sort_array(Call& call) {
  call.set_default(1, boolean_literal(true));
  const bool descending = call.constant(1, TypeId::Boolean) != Value{true};
  return sorted(call, descending, descending);
}

ExprPtr array_sort(Call& call) {
  if (call.size() == 2) return sort_by_comparator(call);
  const std::string_view x = "namedlambdavariable()";
  call.set_text(
      fmt::format("array_sort({0}, lambdafunction((IF((({1} IS NULL) AND ({1} IS NULL)), 0, (IF(({1} IS NULL), 1, "
                  "(IF(({1} IS NULL), -1, "
                  "(IF(({1} < {1}), -1, (IF(({1} > {1}), 1, 0)))))))))), {1}, {1}))",
                  call.text(0), x));
  return sorted(call, false, true);
}

ExprPtr array_extreme(Call& call) {
  call.require_orderable(call.array(0)->type);
  const DataType type = call.type(0).element().type;
  return call.dynamic(
      {call[0]}, type,
      [type, sign = call.name() == "array_min" ? -1 : 1](const Row& row) {
        std::optional<Ref> best;
        for (const Ref element : row[0].elements()) {
          if (!element.is_null() && (!best || sign * compare(type, element, *best) > 0)) best = element;
        }
        best ? row.result.copy(type, *best) : row.result.set_null();
      },
      Nullable);
}

ExprPtr flatten(Call& call) {
  const Field& inner = call.array(0)->type.element();
  if (!inner.type.is(TypeId::Array)) throw call.wrong_type(0, R"("ARRAY" of "ARRAY")");
  return call.dynamic(
      {call[0]}, inner.type,
      [type = inner.type](const Row& row) {
        Refs refs;
        for (const Ref part : row[0].elements()) {
          if (part.is_null()) return row.result.set_null();
          for (const Ref element : part.elements()) refs.push_back(element);
        }
        row.result.set_list(type, refs);
      },
      inner.nullable ? Nullable : 0);
}

ExprPtr arrays_zip(Call& call) {
  std::vector<Field> fields;
  for (size_t i = 0; i < call.size(); ++i)
    fields.push_back({call.source().arguments[i].name.value_or(std::to_string(i)), call.array(i)->type.element().type});
  return call.dynamic(call.arguments(), DataType::array(DataType::structure(fields), false), [fields](const Row& row) {
    size_t size = 0;
    for (size_t i = 0; i < row.size(); ++i) size = std::max(size, row[i].elements().size);
    const Slot first = row.result.make_list(size);
    for (size_t i = 0; i < row.size(); ++i) {
      const Elements elements = row[i].elements();
      for (size_t k = 0; k < size; ++k)
        k < elements.size ? (first + k).field(i).copy(fields[i].type, elements[k]) : (first + k).field(i).set_null();
    }
  });
}

ExprPtr array_join(Call& call) {
  Exprs arguments = call.all_as(TypeId::String, 1);
  arguments.insert(arguments.begin(), call.as(0, DataType::array(TypeId::String)));
  return join_texts(call, arguments);
}

constexpr Function functions[] = {
    {"array", 0, any_number, make_array},
    {"array_repeat", 2, 2, array_repeat},
    {"size, cardinality", 1, 1, size},
    {"array_size", 1, 1, size},
    {"array item", 2, 2, item},
    {"get", 2, 2, item},
    {"element_at", 2, 2, element_at},
    {"try_element_at", 2, 2, element_at},
    {"slice", 3, 3, slice},
    {"array_contains", 2, 2, array_contains},
    {"array_position", 2, 2, array_position},
    {"array_remove", 2, 2, array_remove},
    {"array_compact", 1, 1, array_compact},
    {"array_append", 2, 2, add_at_end},
    {"array_prepend", 2, 2, add_at_end},
    {"array_insert", 3, 3, array_insert},
    {"array_distinct", 1, 1, array_distinct},
    {"array_union", 2, 2, array_union},
    {"array_intersect", 2, 2, intersect_or_except},
    {"array_except", 2, 2, intersect_or_except},
    {"arrays_overlap", 2, 2, arrays_overlap},
    {"sort_array", 1, 2, sort_array},
    {"array_sort", 1, 2, array_sort},
    {"array_min", 1, 1, array_extreme},
    {"array_max", 1, 1, array_extreme},
    {"flatten", 1, 1, flatten},
    {"arrays_zip", 0, any_number, arrays_zip},
    {"array_join", 2, 3, array_join},
};

}  // namespace

const Family array_family{"Arrays", functions};

Error zero_index() {
  return {ErrorKind::Runtime, "INVALID_INDEX_OF_ZERO",
          "The index 0 is invalid. An index shall be either < 0 or > 0 (the first element has index 1)."};
}

ExprPtr concat_arrays(Call& call) {
  const Exprs arrays = call.unify(call.arguments());
  return rearrange(call, arrays, arrays[0]->type, [](const Row& row) {
    Refs refs;
    for (size_t i = 0; i < row.size(); ++i) {
      for (const Ref element : row[i].elements()) refs.push_back(element);
    }
    return refs;
  });
}

ExprPtr join_texts(Call& call, const Exprs& arguments) {
  return call.dynamic(arguments, arguments[1]->type, [](const Row& row) {
    runtime::TextBuilder text(row.arena);
    std::string_view separator;
    for (const Ref element : row[0].elements()) {
      if (element.is_null() && row.size() < 3) continue;
      text.append(std::exchange(separator, row[1].text()));
      text.append(element.is_null() ? row[2].text() : element.text());
    }
    row.result.set_text(text.view());
  });
}

ExprPtr reverse_array(Call& call) {
  return rearrange(call, {call[0]}, call.type(0), [](const Row& row) {
    Refs refs = refs_of(row[0]);
    std::ranges::reverse(refs);
    return refs;
  });
}

}  // namespace firesteel::functions
