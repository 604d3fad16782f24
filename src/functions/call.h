#pragma once

// What a function's definition works with: the arguments to check, and the means to build the result.

#include <initializer_list>
#include <string>
#include <string_view>

#include "common/error.h"
#include "functions/cast.h"
#include "functions/coercion.h"
#include "functions/dynamic_rows.h"
#include "functions/functions.h"
#include "functions/typed_rows.h"

namespace firesteel::functions {

using plan::ExprPtr;
using plan::Exprs;

// Of a routine. By default it cannot fail, and its result is null exactly where an argument is.
enum Property : uint8_t {
  Nullable = 1 << 0,  // as Spark declares it, whatever the arguments are
  NeverNull = 1 << 1,
  MayFail = 1 << 2,
  SeesNulls = 1 << 3,  // for `dynamic`
  Varies = 1 << 4,     // from one run to the next
};

// Null unless `expr` is a literal.
const Value* literal_value(const ExprPtr& expr);
bool is_call_of(const ExprPtr& expr, std::string_view routine);
ExprPtr integer_literal(int64_t value, TypeId type = TypeId::Int);
ExprPtr text_literal(std::string_view text);
ExprPtr boolean_literal(bool value);
// "$0, $1, $2"
std::string placeholders(size_t count, size_t first = 0);
// For SQL that uses $0 more than once. Where that is deep, it is made a lambda's parameter, as nested calls would
// otherwise double in size at each level.
std::string sharing_first(std::string_view sql, const Exprs& arguments);
// DuckDB SQL, as plan::Routine describes it.
ExprPtr sql_call(std::string_view name, std::string_view sql, Exprs arguments, const DataType& type,
                 int properties = 0);

// Spark stops at the first null argument, so a later one does not fail on that row. The test for that repeats the
// earlier argument, and is therefore made only for small ones.
Exprs guard_after_nulls(Exprs arguments);

class Call {
 public:
  // `identity` is the function's first name, which its aliases share.
  Call(std::string_view identity, const FunctionCall& source, const Context& context);

  const FunctionCall& source() const { return source_; }
  const Context& context() const { return context_; }
  // As it was written, in lower case.
  const std::string& name() const { return name_; }
  bool ansi() const { return mode() == EvalMode::Ansi; }
  EvalMode mode() const { return session_mode(context_); }
  runtime::TimeZone zone() const { return session_zone(context_); }

  size_t size() const { return arguments_.size(); }
  const ExprPtr& operator[](size_t index) const;
  const DataType& type(size_t index) const { return (*this)[index]->type; }
  Exprs arguments() const;
  // Gives the argument at `index` this value if it was left out. It shows in the column's name.
  void set_default(size_t index, const ExprPtr& literal);
  // Whether the user wrote a literal there, rather than something that folds to one.
  bool is_written_literal(size_t index) const;

  // These give an argument, cast as Spark would cast it, or throw Spark's error.
  ExprPtr as(size_t index, const DataType& type) const;
  Exprs all_as(const DataType& type, size_t first = 0) const;
  ExprPtr number(size_t index) const;
  ExprPtr array(size_t index) const;
  ExprPtr map(size_t index) const;
  ExprPtr orderable(size_t index) const;
  // For an argument that Spark needs to be constant.
  Value constant(size_t index, const DataType& type) const;
  // For one that only we do.
  Value known(size_t index, const DataType& type) const;
  // Resolves the lambda at `index`, which may take as few as `required` of the `parameters`.
  ExprPtr lambda(size_t index, std::vector<Field> parameters, size_t required);

  ExprPtr cast(const ExprPtr& value, const DataType& type) const;
  // Casts all to their common type.
  Exprs unify(Exprs values, Widening widening = Widening::Strings) const;
  void require_orderable(const DataType& type) const;

  // The name of the column. Unless it is set, it is "name(arguments)".
  std::string text() const;
  const std::string& text(size_t index) const { return arguments_[index].text; }
  void set_text(std::string text) { text_ = std::move(text); }
  // Shows another name, and only the first `count` arguments.
  void show_as(std::string_view name, size_t count = SIZE_MAX);
  void show_infix(std::string_view symbol);

  Error mismatch(std::string_view subclass, std::string_view message) const;
  Error wrong_type(size_t index, std::string_view required) const;
  Error different_types(const DataType& left, const DataType& right) const;
  Error wrong_count(std::string_view expected) const;

  ExprPtr sql(std::string_view sql, Exprs arguments, const DataType& type, int properties = 0) const;
  // Takes the call's first arguments and its type from the function's signature.
  ExprPtr rows(const RowLoop& function, int properties = 0);
  ExprPtr rows(Exprs arguments, const DataType& type, const RowLoop& function, int properties = 0);
  ExprPtr dynamic(Exprs arguments, const DataType& type, RowFunction function, int properties = 0);
  ExprPtr native(Exprs arguments, const DataType& type, plan::VectorFunction function, int properties = 0);
  // Another function, on other arguments.
  ExprPtr invoke(std::string_view name, const Exprs& arguments) const;

 private:
  std::string_view identity_;
  const FunctionCall& source_;
  const Context& context_;
  std::string name_;
  std::vector<Operand> arguments_;
  std::string text_;
  int routines_made_ = 0;
};

}  // namespace firesteel::functions
