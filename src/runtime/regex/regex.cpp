#include "runtime/regex/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <new>

namespace firesteel::runtime {
namespace {

constexpr uint32_t max_steps = 50'000'000;  // some tenths of a second
constexpr size_t initial_stack = size_t{32} << 10;
constexpr size_t max_stack = size_t{64} << 20;  // address space, until it is used

static_assert(sizeof(GroupSpan) == 2 * sizeof(PCRE2_SIZE) && PCRE2_UNSET == std::string_view::npos);

template <auto release>
struct Releaser {
  void operator()(auto* resource) const { release(resource); }
};
template <class Resource, auto release>
using Owned = std::unique_ptr<Resource, Releaser<release>>;

template <class Resource>
Resource* allocated(Resource* resource) {
  if (resource == nullptr) throw std::bad_alloc();
  return resource;
}

// What one thread needs for its searches.
struct Workspace {
  Workspace() {
    pcre2_set_match_limit(context.get(), max_steps);
    pcre2_set_heap_limit(context.get(), max_stack >> 10);
    pcre2_jit_stack_assign(context.get(), nullptr, stack.get());
  }

  void make_room(uint32_t count) {
    if (count <= capacity) return;
    data.reset(allocated(pcre2_match_data_create(count, nullptr)));
    groups = reinterpret_cast<GroupSpan*>(pcre2_get_ovector_pointer(data.get()));
    capacity = count;
  }

  // Null where machine code is not allowed, and then not needed.
  Owned<pcre2_jit_stack, pcre2_jit_stack_free> stack{pcre2_jit_stack_create(initial_stack, max_stack, nullptr)};
  Owned<pcre2_match_context, pcre2_match_context_free> context{allocated(pcre2_match_context_create(nullptr))};
  Owned<pcre2_match_data, pcre2_match_data_free> data;
  GroupSpan* groups = nullptr;
  uint32_t capacity = 0;
};

PCRE2_SPTR pcre2_text(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data()); }

std::string error_message(int error) {
  PCRE2_UCHAR message[256];
  pcre2_get_error_message(error, message, sizeof message);
  return reinterpret_cast<const char*>(message);
}

}  // namespace

std::variant<Regex, std::string> Regex::compile(std::string_view pattern, RegexOptions options) {
  // \C could end a match inside a character.
  const uint32_t flags = PCRE2_NEVER_BACKSLASH_C | (options.utf8 ? PCRE2_UTF : 0) |
                         (options.anchor_start ? PCRE2_ANCHORED : 0) | (options.anchor_end ? PCRE2_ENDANCHORED : 0);
  const Owned<pcre2_compile_context, pcre2_compile_context_free> context(
      allocated(pcre2_compile_context_create(nullptr)));
  pcre2_set_newline(context.get(), PCRE2_NEWLINE_LF);
  int error = 0;
  PCRE2_SIZE error_offset = 0;
  pcre2_code* code = pcre2_compile(pcre2_text(pattern), pattern.size(), flags, &error, &error_offset, context.get());
  if (code == nullptr) return error_message(error);

  Regex regex;
  regex.code_.reset(code, pcre2_code_free);
  pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &regex.group_count_);
  size_t machine_code_size = 0;
  pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
  pcre2_pattern_info(code, PCRE2_INFO_JITSIZE, &machine_code_size);
  regex.has_machine_code_ = machine_code_size > 0;
  return regex;
}

int Regex::group_named(const std::string& name) const {
  return std::max(pcre2_substring_number_from_name(code_.get(), reinterpret_cast<PCRE2_SPTR>(name.c_str())), -1);
}

RegexMatch Regex::search(std::string_view subject, size_t start, bool must_advance) const {
  if (start > subject.size()) return {MatchStatus::NotFound, nullptr};
  thread_local Workspace workspace;
  Workspace& mine = workspace;
  mine.make_room(group_count_ + 1);
  const uint32_t flags = PCRE2_NO_UTF_CHECK | (must_advance ? PCRE2_NOTEMPTY_ATSTART : 0);
  const int count = (has_machine_code_ ? pcre2_jit_match : pcre2_match)(
      code_.get(), pcre2_text(subject), subject.size(), start, flags, mine.data.get(), mine.context.get());
  if (count < 0) return {count == PCRE2_ERROR_NOMATCH ? MatchStatus::NotFound : MatchStatus::GaveUp, nullptr};
  for (uint32_t group = count; group <= group_count_; ++group) mine.groups[group] = {PCRE2_UNSET, PCRE2_UNSET};
  return {MatchStatus::Found, mine.groups};
}

}  // namespace firesteel::runtime
