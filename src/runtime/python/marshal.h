#pragma once

// Derives from a C++ function's declaration what it takes and returns in Python, and the thunk that kernels call.
//
//   C++ type                  as a parameter                as a result
//   Context& (first)          the function may fail
//   bool                      bool or int                   bool
//   int64_t                   int or bool                   int
//   double                    float, int or bool            float
//   Str, Bytes, Date...       a struct with `kind`, `from(Value)` and `boxed()`
//   const List&, Dict&...     an object with `kind`
//   List*, const Match*...                                  an object; a list, dict or set must be a new one
//   std::optional<T>          T or None                     T or None
//   Value, OneOf<...>         any kind, or exactly those
//   Iterable                  anything to iterate over
//   Prepared<T>               a str, made into a T at compile time if it is a constant; see Context::prepared
//   Arguments (last)          all further arguments
//   void, Never                                             None; nothing, as it always fails

#include <cstddef>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include "runtime/python/context.h"
#include "runtime/python/value.h"

namespace firesteel::python {

// Returns a value of Kind::Failed if the function failed.
using Thunk = Value (*)(Context& context, const Value* arguments, size_t count);

using Arguments = std::span<const Value>;

template <class T>
struct Prepared {
  const T* prepared;

  const T& operator*() const { return *prepared; }
  const T* operator->() const { return prepared; }
};

struct ParameterType {
  KindSet kinds;
  bool drains = false;
  bool takes_rest = false;
  const void* (*prepare)(Context&, std::string_view) = nullptr;
};

struct ResultType {
  KindSet kinds;
  bool is_new = false;
};

struct NativeFunction {
  std::span<const ParameterType> parameters;
  ResultType result;
  Thunk thunk;
  bool can_fail;
};

template <class T>
struct Convert {
  static constexpr bool is_value = std::is_base_of_v<Value, T>;
  static constexpr bool is_inline = requires(Value value) { T::from(value); };

  static constexpr KindSet kinds() {
    if constexpr (std::is_same_v<T, Value>) {
      return KindSet::any();
    } else if constexpr (is_value) {
      return T::kinds;
    } else {
      return T::kind;
    }
  }
  static constexpr ParameterType parameter{.kinds = kinds(), .drains = std::is_same_v<T, Iterable>};
  static constexpr ResultType result{kinds()};

  static decltype(auto) from(Value value) {
    if constexpr (is_value) {
      return T(value);
    } else if constexpr (is_inline) {
      return T::from(value);
    } else {
      return value.as<T>();
    }
  }
  static Value box(const T& value) {
    if constexpr (is_value) {
      return value;
    } else {
      return value.boxed();
    }
  }
};

template <class T>
struct Convert<T*> {
  static constexpr ResultType result{T::kind, true};
  static Value box(const T* object) { return Value::object(object); }
};

template <>
struct Convert<bool> {
  static constexpr ParameterType parameter{integer_kinds};
  static constexpr ResultType result{Kind::Bool};
  static bool from(Value value) { return value.payload != 0; }
  static Value box(bool value) { return Value::boolean(value); }
};

template <>
struct Convert<int64_t> {
  static constexpr ParameterType parameter{integer_kinds};
  static constexpr ResultType result{Kind::Int};
  static int64_t from(Value value) { return value.as_int(); }
  static Value box(int64_t value) { return Value::integer(value); }
};

template <>
struct Convert<double> {
  static constexpr ParameterType parameter{number_kinds};
  static constexpr ResultType result{Kind::Float};
  static double from(Value value) { return value.to_float(); }
  static Value box(double value) { return Value::floating(value); }
};

template <class T>
struct Convert<std::optional<T>> {
  static std::optional<T> from(Value value) {
    return value.is(Kind::None) ? std::nullopt : std::optional<T>(Convert<T>::from(value));
  }
  static Value box(const std::optional<T>& value) { return value ? Convert<T>::box(*value) : Value::none(); }
};

template <class T>
struct Convert<Prepared<T>> {
  static const void* prepare(Context& context, std::string_view text) { return context.prepared<T>(text); }
  static constexpr ParameterType parameter{.kinds = Kind::Str, .prepare = prepare};
  static Prepared<T> from(Value value) { return {&value.as<const T>()}; }
};

template <>
struct Convert<Arguments> {
  static constexpr ParameterType parameter{.kinds = KindSet::any(), .takes_rest = true};
};

template <>
struct Convert<void> {
  static constexpr ResultType result{Kind::None};
};

template <>
struct Convert<Never> {
  static constexpr ResultType result{};
  static Value box(Never /*never*/) { return {}; }
};

template <class T>
inline constexpr ParameterType parameter_type = Convert<T>::parameter;
template <class T>
inline constexpr ParameterType parameter_type<std::optional<T>>{parameter_type<T>.kinds | Kind::None};
template <class T>
inline constexpr ResultType result_type = Convert<T>::result;
template <class T>
inline constexpr ResultType result_type<std::optional<T>>{result_type<T>.kinds | Kind::None, result_type<T>.is_new};

template <auto Function, bool CanFail, class Result, class... Parameters>
struct MarshalAs {
  static constexpr ParameterType parameters[] = {parameter_type<std::remove_cvref_t<Parameters>>..., {}};

  static NativeFunction describe() {
    return {{parameters, sizeof...(Parameters)}, result_type<Result>, &kernel_thunk, CanFail};
  }

  static Value kernel_thunk(Context& context, const Value* arguments, size_t count) {
    return call(context, {arguments, count}, std::index_sequence_for<Parameters...>());
  }

 private:
  template <class Parameter>
  [[gnu::always_inline]] static decltype(auto) argument(Arguments arguments, size_t index) {
    if constexpr (std::is_same_v<Parameter, Arguments>) {
      return arguments.subspan(index);
    } else {
      return Convert<std::remove_cvref_t<Parameter>>::from(arguments[index]);
    }
  }

  template <size_t... Index>
  [[gnu::always_inline]] static Value call(Context& context, [[maybe_unused]] Arguments arguments,
                                           std::index_sequence<Index...> /*indices*/) {
    if constexpr (CanFail) {
      if (context.failed()) __builtin_unreachable();  // So that the check below folds where the function is inlined.
    }
    const auto invoke = [&]() __attribute__((always_inline)) {
      // A Str is passed through memory, and copying one that was just written there stalls the processor.
      if constexpr (CanFail) {
        [[clang::always_inline]] return Function(context, argument<Parameters>(arguments, Index)...);
      } else {
        [[clang::always_inline]] return Function(argument<Parameters>(arguments, Index)...);
      }
    };
    Value result;
    if constexpr (std::is_void_v<Result>) {
      invoke();
    } else {
      result = Convert<Result>::box(invoke());
    }
    return CanFail && context.failed() ? Value::of(Kind::Failed, 0) : result;
  }
};

template <auto Function, class Type = decltype(Function)>
struct Marshal;
template <auto Function, class Result, class... Parameters>
struct Marshal<Function, Result (*)(Parameters...)> : MarshalAs<Function, false, Result, Parameters...> {};
template <auto Function, class Result, class... Parameters>
struct Marshal<Function, Result (*)(Context&, Parameters...)> : MarshalAs<Function, true, Result, Parameters...> {};

}  // namespace firesteel::python
