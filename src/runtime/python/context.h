#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "common/arena.h"
#include "runtime/python/exception.h"
#include "runtime/python/value.h"
#include "runtime/time/time_zone.h"

namespace firesteel {
class Cancellation;
}

namespace firesteel::python {

// Stands for the result that a failed function does not have: `return context.exit();`.
struct Failure {
  template <class Result>
  operator Result() const {  // NOLINT(google-explicit-constructor)
    return Result{};
  }
};

// Thrown through the kernel when a row wants more memory than a kernel gives it. The row exits.
using RowTooLarge = ArenaFull;

struct TextCursors;

// An int or a float that a row has added to an accumulator.
struct Addition {
  int64_t accumulator;
  Value term;
};

// What rows have done that is seen outside them. A row that exits takes its part back.
struct Effects {
  struct Mark {
    size_t output = 0;
    size_t additions = 0;
  };

  Mark mark() const { return {output.size(), additions.size()}; }
  void go_back(Mark mark) {
    output.resize(mark.output);
    additions.resize(mark.additions);
  }

  std::string output;  // printed and logged
  std::vector<Addition> additions;
};

// What the functions of one kernel share on one thread: the row's memory, its output, and why it stopped.
class Context {
 public:
  static constexpr size_t max_row_bytes = size_t{256} << 20;

  enum class Status : uint8_t { Running, Raised, Exited };

  Context(int python_minor, const Cancellation* cancellation, size_t max_bytes = max_row_bytes);
  ~Context();

  // The interpreter that the kernel stands in for is CPython 3.<python_minor>.
  int python_minor() const { return python_minor_; }
  // The time zone of that interpreter's process, if it is known.
  const std::optional<runtime::TimeZone>& local_zone() const { return local_zone_; }
  void set_local_zone(std::optional<runtime::TimeZone> zone) { local_zone_ = std::move(zone); }

  // A function that fails calls one of these three and returns at once, as do its callers, who check failed().
  // Sends the row to the interpreter, which is always right. `why` is a literal that completes "a UDF that uses ...".
  Failure exit(const char* why = nullptr) {
    status_ = Status::Exited;
    exit_reason_ = why;
    return {};
  }
  // `message` is CPython's, and must outlive the row: a literal, or from copy().
  Failure raise(Raise type, std::string_view message) { return set_raised({type, message}); }
  // With no message, the row exits if the UDF asks for it.
  Failure raise(Raise type) { return set_raised({type, std::nullopt}); }

  bool failed() const { return status_ != Status::Running; }
  Status status() const { return status_; }
  const Exception& raised() const { return raised_; }
  const char* exit_reason() const { return exit_reason_; }
  void recover() { status_ = Status::Running; }

  // Memory that lasts until the row ends. Never null: throws RowTooLarge.
  char* allocate(size_t size) { return arena_.allocate(size); }
  Arena& arena() { return arena_; }
  template <class Item>
  Item* allocate_array(size_t count) {
    static_assert(std::is_trivially_destructible_v<Item> && alignof(Item) <= Arena::alignment);
    if (count > max_bytes_ / sizeof(Item)) [[unlikely]]
      throw_too_large();
    return reinterpret_cast<Item*>(allocate(count * sizeof(Item)));
  }
  template <class Object, class... Fields>
  Object* make(Fields&&... fields) {
    return new (allocate_array<Object>(1)) Object{std::forward<Fields>(fields)...};
  }
  std::string_view copy(std::string_view text);
  // For work in other memory that is about to grow to `size` bytes.
  void check_size(size_t size) const {
    if (size > max_bytes_) throw_too_large();
  }

  // The result of `T::prepare(context, text)`, which is a std::unique_ptr<T>, made once for each text. Null if that
  // failed. It lasts until the row ends; one made at compile time lasts with the kernel and is shared by its threads.
  template <class T>
  const T* prepared(std::string_view text) {
    constexpr Preparer prepare = [](Context& context, std::string_view source) -> std::shared_ptr<const void> {
      return T::prepare(context, source);
    };
    return static_cast<const T*>(find_prepared(prepare, text));
  }

  // The text that an object of prepared() was made from.
  std::optional<std::string_view> source_of(const void* object) const;

  Effects& effects() { return effects_; }
  // Where the row last looked in its long strings; see text/positions.h.
  TextCursors*& text_cursors() { return text_cursors_; }
  // For loops that may be long. Throws if the query is cancelled.
  void poll() const;

  void start_row() {
    arena_.reset();
    text_cursors_ = nullptr;
  }
  // Between rows, lets go of prepared arguments if they have become many.
  void trim_prepared();

 private:
  using Preparer = std::shared_ptr<const void> (*)(Context&, std::string_view);
  struct PreparedCache;

  Failure set_raised(const Exception& exception) {
    if (status_ == Status::Exited) return {};  // Making the message may have asked for that.
    status_ = Status::Raised;
    raised_ = exception;
    return {};
  }
  [[noreturn]] static void throw_too_large();
  const void* find_prepared(Preparer prepare, std::string_view text);

  Status status_ = Status::Running;
  int python_minor_;
  size_t max_bytes_;
  Arena arena_;
  TextCursors* text_cursors_ = nullptr;
  Exception raised_{};
  const char* exit_reason_ = nullptr;
  const Cancellation* cancellation_;
  Effects effects_;
  std::optional<runtime::TimeZone> local_zone_;
  std::unique_ptr<PreparedCache> prepared_;
};

}  // namespace firesteel::python
