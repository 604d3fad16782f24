// What calls, `raise`, `except`, `print` and `sum` are made of.

#include <algorithm>
#include <cmath>

#include "runtime/python/containers.h"
#include "runtime/python/table.h"

namespace firesteel::python {
namespace {

using Pointer = OneOf<Kind::Prepared>;

// For a call whose arguments have too many possible kinds to test them inline.
Value dispatch(Context& context, Pointer overloads, Arguments arguments) {
  const auto accepts = [](const Parameter& parameter, Value argument) { return argument.is(parameter.type.kinds); };
  for (const Entry* entry : overloads.as<const std::vector<const Entry*>>()) {
    const size_t count = std::min(entry->parameters.size(), arguments.size());
    if (std::ranges::equal(std::span(entry->parameters).first(count), arguments.first(count), accepts)) {
      return entry->thunk(context, arguments.data(), arguments.size());
    }
  }
  return context.exit();
}

Pointer prepare(Context& context, Pointer parameter, Str text) {
  return Value::pointer(Kind::Prepared, parameter.as<const ParameterType>().prepare(context, text.text));
}

Never exit_row(Context& context) { return context.exit(); }

const Exception* make_exception(Context& context, int64_t number, Arguments arguments) {
  const auto type = static_cast<Raise>(number);
  Exception exception{type, std::nullopt};
  // These classes have constructors of their own.
  const bool is_unicode = type == Raise::UnicodeDecodeError || type == Raise::UnicodeEncodeError;
  if (is_unicode || type == Raise::JsonDecodeError || (type == Raise::OSError && arguments.size() > 1))
    return context.exit();
  if (arguments.empty()) exception.message = "";
  if (arguments.size() == 1 && !arguments[0].is(container_kinds)) {
    exception.message = (type == Raise::KeyError ? repr_of : str_of)(context, arguments[0]).text;
  }
  return context.make<Exception>(exception);
}

const Exception* catch_exception(Context& context) {
  if (context.status() != Context::Status::Raised) return nullptr;
  context.recover();
  return context.make<Exception>(context.raised());
}

Never raise(Context& context, const Exception& exception) {
  return exception.message ? context.raise(exception.type, *exception.message) : context.raise(exception.type);
}

bool is_among(const Exception& exception, int64_t classes) {
  return (classes >> static_cast<int>(exception.type) & 1) != 0;
}

Never missing_attribute(Context& context, Value value, Str name) {
  return raise_with(context, Raise::AttributeError,
                    {"'", type_name(value), "' object has no attribute '", name.text, "'"});
}

Never none_argument(Context& context) { return context.raise(Raise::TypeError); }

void write(Context& context, Str text) {
  std::string& output = context.effects().output;
  context.check_size(output.size() + text.text.size());
  output += text.text;
}

void accumulate(Context& context, int64_t accumulator, OneOf<Kind::Bool, Kind::Int, Kind::Float> term) {
  std::vector<Addition>& additions = context.effects().additions;
  context.check_size(additions.size() * sizeof(Addition));
  additions.push_back({accumulator, term});
}

int64_t python_minor(Context& context) { return context.python_minor(); }

// What adding `item` to `total` rounds away: Neumaier's compensation, which sum() has used since 3.12.
double rounding_error(double total, double item) {
  const double sum = total + item;
  return std::fabs(total) >= std::fabs(item) ? (total - sum) + item : (item - sum) + total;
}

double compensated(double total, double error) { return error != 0 && std::isfinite(error) ? total + error : total; }

}  // namespace

// Its thunk would take the exception that is being caught for a failure of its own.
Value catch_raised(Context& context, const Value* /*arguments*/, size_t /*count*/) {
  const Exception* exception = catch_exception(context);
  return exception != nullptr ? Value::object(exception) : Value::of(Kind::Failed, 0);
}

void declare_statements(Table& table) {
  table.function<dispatch>("native.dispatch(overloads, arguments)").effect();
  table.function<prepare>("native.prepare(parameter, text)");
  table.function<exit_row>("native.exit()");
  table.function<make_exception>("native.exception(type, arguments)");
  table.function<catch_exception>("native.catch()").effect().thunk = catch_raised;
  table.function<raise>("native.raise(exception)");
  table.function<is_among>("native.is_among(exception, classes)");
  table.function<missing_attribute>("native.missing_attribute(value, name)");
  table.function<none_argument>("native.none_argument()");
  table.function<write>("native.write(text)").effect();
  table.function<accumulate>("native.accumulate(accumulator, term)").effect();
  table.function<python_minor>("native.python_minor()");
  table.function<rounding_error>("native.rounding_error(total, item)");
  table.function<compensated>("native.compensated(total, error)");
}

}  // namespace firesteel::python
