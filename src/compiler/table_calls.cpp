// Calls of table entries: binds the arguments, picks among overloads by kind, and folds constants.

#include <fmt/core.h>

#include <algorithm>

#include "compiler/lowering.h"

namespace firesteel::compiler {
namespace {

using python::Entry;
using python::Value;
using Passing = python::Parameter::Passing;

// An overload, and what each of its parameters gets.
struct Candidate {
  const Entry* entry;
  Syms arguments;
  Label chosen;

  const python::ParameterType& type_of(size_t argument) const {
    return entry->parameters[std::min(argument, entry->parameters.size() - 1)].type;
  }
};

std::optional<Syms> bind_arguments(Builder& builder, const Entry& entry, const Arguments& given) {
  Syms bound;
  size_t next = 0;
  Symbol keywords{.tag = Tag::Keywords,
                  .parts = {given.values.begin() + given.positional(), given.values.end()},
                  .names = given.keywords};
  const auto rest = [&] {
    return Syms(given.values.begin() + std::exchange(next, given.positional()),
                given.values.begin() + given.positional());
  };
  for (const python::Parameter& parameter : entry.parameters) {
    const auto named = std::ranges::find(keywords.names, parameter.name);
    if (parameter.type.takes_rest) {
      std::ranges::copy(rest(), std::back_inserter(bound));
    } else if (parameter.passing == Passing::ExtraPositions) {
      bound.push_back(builder.tuple(rest()));
    } else if (parameter.passing == Passing::ExtraKeywords) {
      bound.push_back(builder.make(std::exchange(keywords, {})));
    } else if (parameter.passing != Passing::Keyword && next < given.positional()) {
      if (parameter.passing == Passing::Either && named != keywords.names.end()) return std::nullopt;
      bound.push_back(given.values[next++]);
    } else if (parameter.passing != Passing::Position && named != keywords.names.end()) {
      const auto value = keywords.parts.begin() + (named - keywords.names.begin());
      bound.push_back(*value);
      keywords.parts.erase(value);
      keywords.names.erase(named);
    } else if (parameter.default_value) {
      bound.push_back(builder.constant(*parameter.default_value));
    } else {
      return std::nullopt;
    }
  }
  return next == given.positional() && keywords.names.empty() ? std::optional(bound) : std::nullopt;
}

Sym dict_of_keywords(Builder& builder, Sym keywords) {
  Syms items;
  for (size_t i = 0; i < keywords->parts.size(); ++i)
    items.insert(items.end(), {builder.text(keywords->names[i]), keywords->parts[i]});
  return call_entry(builder, "native.dict", items);
}

// Null if the call must be made for each row.
Sym folded(Builder& builder, const Entry& entry, const Syms& arguments, bool& raises) {
  if (entry.has_effect || entry.is_mutator ||
      (entry.result.is_new && entry.result.kinds.overlaps(python::mutable_kinds)))
    return nullptr;
  std::vector<Value> values;
  for (const Sym argument : arguments) {
    const std::optional<Value> value = builder.constant_of(argument);
    if (!value) return nullptr;
    values.push_back(*value);
  }
  python::Context& context = builder.compilation().program.constants;
  Value result;
  try {
    result = entry.thunk(context, values.data(), values.size());
  } catch (const python::RowTooLarge&) {
    context.exit("a very large value");
  }
  const python::Context::Status status = context.status();
  context.recover();
  if (status == python::Context::Status::Exited && context.exit_reason() != nullptr) {
    builder.unsupported(fmt::format("uses {}", context.exit_reason()));
  }
  if (status == python::Context::Status::Exited && !entry.result.kinds.empty()) {
    builder.unsupported(fmt::format("calls {} with arguments that have no native version", entry.name));
  }
  raises = status != python::Context::Status::Running;
  return !raises && is_shareable(result) ? builder.constant(result) : nullptr;
}

Sym emit_call(Builder& builder, const Entry& entry, Syms arguments) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    Sym& argument = arguments[i];
    argument = argument->tag == Tag::Keywords ? dict_of_keywords(builder, argument) : materialise(builder, argument);
    if (i < entry.parameters.size() && entry.parameters[i].type.prepare != nullptr) {
      argument = call_entry(builder, "native.prepare", {builder.pointer(&entry.parameters[i].type), argument});
    }
  }
  bool raises = false;
  if (const Sym result = folded(builder, entry, arguments, raises)) return result;
  if (const Sym field = field_by_name(builder, entry, arguments)) return field;
  note_call(builder, entry, arguments);
  note_growth(builder, entry, arguments);
  if (const Entry* instead = entry_within_batch(builder, entry, arguments)) {
    return emit_call(builder, *instead, arguments);
  }
  // An in-place operator gives back its first argument.
  const bool is_new =
      entry.result.is_new || (entry.name.starts_with("operator.i") && entry.is_mutator && arguments[0]->is_new);
  const KindSet kinds = raises ? KindSet() : kinds_of_result(builder, entry, arguments);
  const Sym result = builder.emit({.op = Op::Call, .entry = &entry}, arguments, kinds, entry.can_fail, is_new);
  note_result(builder, entry, arguments, result);
  return entry.returns_iterator ? iterator_of(builder, result) : result;
}

// Tests the arguments' kinds until one overload is certain, and makes each call once.
class Dispatch {
 public:
  Dispatch(Builder& builder, std::vector<Candidate> candidates)
      : builder_(builder), candidates_(std::move(candidates)) {}

  bool can_match() const { return !possible().empty(); }

  Sym run() {
    const std::vector<size_t> all = possible();
    if (undecided(candidates_[all[0]]) == no_id)
      return emit_call(builder_, *candidates_[all[0]].entry, candidates_[all[0]].arguments);
    constexpr size_t most_inlined = 2;
    inlined_before_ = all.size() > most_inlined + 1 ? all[most_inlined] : candidates_.size();
    Builder::follow([&] { decide(); });
    Label done;
    for (Candidate& candidate : candidates_) {
      if (!builder_.is_reached(candidate.chosen)) continue;
      builder_.bind(candidate.chosen);
      Builder::follow([&] { builder_.leave_for(done, {emit_call(builder_, *candidate.entry, candidate.arguments)}); });
    }
    if (builder_.is_reached(at_run_time_)) {
      builder_.bind(at_run_time_);
      Builder::follow([&] { builder_.leave_for(done, {dispatch_at_run_time()}); });
    }
    return builder_.bind(done)[0];
  }

  [[noreturn]] void miss() {
    if (rejects_none()) {
      for (const Sym argument : candidates_[0].arguments) {
        if (is_rejected_if_none(argument)) {
          builder_.divert(builder_.is(argument, Kind::None), true,
                          [&] { call_entry(builder_, "native.none_argument", {}); });
        }
      }
    }
    builder_.exit();
  }

  bool rejects_none() const {
    return std::ranges::any_of(candidates_, [](const Candidate& each) { return each.entry->none_is_type_error; });
  }

 private:
  KindSet kinds_of(Sym argument) const {
    return argument->tag == Tag::Keywords ? Kind::Dict : builder_.kinds_of(argument);
  }

  // Only for the first parameter: a later one might be looked at after another error.
  bool is_rejected_if_none(Sym argument) const {
    return argument == candidates_[0].arguments[0] || candidates_[0].entry->form == Entry::Form::Method ||
           candidates_[0].entry->name.starts_with("operator.");
  }

  std::vector<size_t> possible() const {
    std::vector<size_t> found;
    for (size_t c = 0; c < candidates_.size(); ++c) {
      const Candidate& candidate = candidates_[c];
      bool matches = true;
      for (size_t i = 0; i < candidate.arguments.size(); ++i)
        matches &= kinds_of(candidate.arguments[i]).overlaps(candidate.type_of(i).kinds);
      if (matches) found.push_back(c);
      if (matches && undecided(candidate) == no_id) break;
    }
    return found;
  }

  size_t undecided(const Candidate& candidate) const {
    for (size_t i = 0; i < candidate.arguments.size(); ++i) {
      if (!kinds_of(candidate.arguments[i]).within(candidate.type_of(i).kinds)) return i;
    }
    return no_id;
  }

  // The runtime's dispatcher passes the same plain arguments to whichever it picks.
  bool suits_run_time(const std::vector<size_t>& left) {
    const Syms& arguments = candidates_[left[0]].arguments;
    const bool are_alike = std::ranges::all_of(left, [&](size_t c) {
      const Entry& entry = *candidates_[c].entry;
      const auto is_prepared = [](const python::Parameter& each) { return each.type.prepare != nullptr; };
      return candidates_[c].arguments == arguments && !entry.returns_iterator &&
             std::ranges::none_of(entry.parameters, is_prepared);
    });
    const bool are_plain = std::ranges::none_of(arguments, [](Sym each) { return each->tag == Tag::Keywords; });
    return are_alike && are_plain && (late_.empty() || candidates_[*late_.begin()].arguments == arguments);
  }

  void decide() {
    while (true) {
      const std::vector<size_t> left = possible();
      if (left.empty()) miss();
      Candidate& first = candidates_[left[0]];
      const size_t at = undecided(first);
      if (left[0] >= inlined_before_ && suits_run_time(left)) {
        late_.insert(left.begin(), left.end());
        if (rejects_none() && kinds_of(first.arguments[0]).overlaps(Kind::None)) {
          builder_.divert(builder_.is(first.arguments[0], Kind::None), true, [&] { decide_none(); });
        }
        return builder_.leave_for(at_run_time_, {});
      }
      if (at == no_id) return builder_.leave_for(first.chosen, {});
      builder_.divert(builder_.is(first.arguments[at], first.type_of(at).kinds), false, [&] { decide(); });
    }
  }

  void decide_none() {
    if (possible().empty()) miss();
    builder_.leave_for(at_run_time_, {});
  }

  Sym dispatch_at_run_time() {
    Syms arguments = candidates_[*late_.begin()].arguments;
    for (Sym& argument : arguments) argument = materialise(builder_, argument);
    std::vector<const Entry*> entries;
    KindSet result;
    bool is_new = true;
    for (const size_t c : late_) {
      const Entry& entry = *entries.emplace_back(candidates_[c].entry);
      note_call(builder_, entry, arguments);
      note_growth(builder_, entry, arguments);
      entry_within_batch(builder_, entry, arguments);
      result = result | entry.result.kinds;
      is_new &= entry.result.is_new || !entry.result.kinds.overlaps(python::mutable_kinds);
    }
    arguments.insert(arguments.begin(), builder_.pointer(&builder_.compilation().program.keep(std::move(entries))));
    const Entry* dispatcher = python::library().functions("native.dispatch")[0];
    return builder_.emit({.op = Op::Call, .entry = dispatcher}, arguments, result, true, is_new);
  }

  Builder& builder_;
  std::vector<Candidate> candidates_;
  size_t inlined_before_ = 0;
  std::set<size_t> late_;
  Label at_run_time_;
};

std::vector<Candidate> candidates_for(Builder& builder, python::Overloads overloads, const Arguments& arguments) {
  std::vector<Candidate> candidates;
  for (const Entry* entry : overloads) {
    if (std::optional<Syms> bound = bind_arguments(builder, *entry, arguments))
      candidates.push_back({entry, std::move(*bound)});
  }
  return candidates;
}

const Entry* entry_that_drains(const std::vector<Candidate>& candidates, Sym argument) {
  for (const Candidate& candidate : candidates) {
    const auto at = std::ranges::find(candidate.arguments, argument);
    if (at != candidate.arguments.end() && candidate.type_of(at - candidate.arguments.begin()).drains)
      return candidate.entry;
  }
  return nullptr;
}

[[noreturn]] void no_overload(Builder& builder, std::string_view name, const Arguments& arguments) {
  std::string list;
  for (size_t i = 0; i < arguments.values.size(); ++i) {
    const Sym value = arguments.values[i];
    if (builder.kinds_of(value).empty()) builder.unsupported("uses " + describe(builder, value));
    list += i > 0 ? ", " : "";
    list += i < arguments.positional() ? "" : fmt::format("{}=", arguments.keywords[i - arguments.positional()]);
    list += describe(builder, value);
  }
  builder.unsupported(fmt::format("calls {}({}), which has no native version", name, list));
}

}  // namespace

Sym call_overloads(Builder& builder, std::string_view name, python::Overloads overloads, Arguments arguments) {
  if (overloads.empty()) builder.unsupported(fmt::format("calls {}, which has no native version", name));
  std::vector<Candidate> candidates = candidates_for(builder, overloads, arguments);
  for (Sym& argument : arguments.values) {
    const bool is_lazy = argument->is_iterator() || argument->tag == Tag::Range;
    const Entry* entry = is_lazy ? entry_that_drains(candidates, argument) : nullptr;
    if (entry == nullptr) continue;
    if (entry->is_mutator && argument->is_iterator()) {  // It may read the container that it is being added to.
      const Sym iterator = std::exchange(argument, builder.tuple({}));
      const Sym result = call_overloads(builder, name, overloads, arguments);
      if (entry->name.starts_with("set.intersection")) builder.unsupported("intersects with an iterator");
      for_each(builder, iterator, [&](Sym item) {
        argument = builder.tuple({item});
        call_overloads(builder, name, overloads, arguments);
      });
      return result;
    }
    argument = drain(builder, argument);
    return name == "list" ? argument : call_overloads(builder, name, overloads, arguments);
  }
  Dispatch dispatch(builder, std::move(candidates));
  if (dispatch.can_match()) return dispatch.run();
  const auto is_none = [&](Sym each) { return builder.kinds_of(each) == Kind::None; };
  if (dispatch.rejects_none() && !arguments.values.empty() && is_none(arguments.values[0])) dispatch.miss();
  no_overload(builder, name, arguments);
}

Sym call_entry(Builder& builder, std::string_view name, Syms arguments) {
  return call_overloads(builder, name, python::library().functions(name), {std::move(arguments)});
}

}  // namespace firesteel::compiler
