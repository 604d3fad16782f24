// Patterns and matches. The functions of the module that only compile and then call are in firesteel/models/text.py.

#include <algorithm>

#include "runtime/python/containers.h"
#include "runtime/python/re/pattern.h"
#include "runtime/python/re/replacement.h"
#include "runtime/python/table.h"
#include "runtime/python/text/positions.h"
#include "runtime/text/ascii.h"

namespace firesteel::python {

using namespace runtime;

namespace {

using OptionalStr = OneOf<Kind::Str, Kind::None>;
using GroupKey = OneOf<Kind::Int, Kind::Str>;

struct Match {
  static constexpr Kind kind = Kind::Match;

  const Pattern* pattern;
  Str subject;
  const GroupSpan* groups;

  Value group(size_t number, Value otherwise = Value::none()) const {
    return groups[number].matched() ? part_of(subject, groups[number].begin, groups[number].end).boxed() : otherwise;
  }
};

// The search was long, and a batch may hold many such rows.
void give_up(Context& context) {
  context.poll();
  context.exit();
}

// A match that outlives the next search.
[[gnu::always_inline]] inline const Match* kept(Context& context, const Match& match) {
  const size_t count = match.pattern->group_count() + 1;
  auto* groups = context.allocate_array<GroupSpan>(count);
#pragma clang loop vectorize(disable) unroll(disable)  // There are few.
  for (size_t i = 0; i < count; ++i) groups[i] = match.groups[i];
  return context.make<Match>(match.pattern, match.subject, groups);
}

// Calls `visit` with each match, up to `limit` unless that is zero. Returns where the last one ends.
[[gnu::always_inline]] inline size_t each_match(Context& context, const Pattern& pattern, Str subject, int64_t limit,
                                                auto visit) {
  if (const ClassScanner* scanner = limit == 0 ? pattern.scanner_for(subject) : nullptr) {
    size_t end = 0;
    for (std::optional<GroupSpan> span; (span = scanner->find(subject.text, end)); end = span->end)
      visit(Match{&pattern, subject, &*span}, part_of(subject, end, span->begin));
    return end;
  }
  subject = classified(subject);
  const Regex* regex = pattern.regex_for(context, subject, Anchoring::None);
  GroupSpan last{not_found, 0};
  for (int64_t count = 0; regex != nullptr && (limit == 0 || count < limit); ++count) {
    const RegexMatch found = regex->search(subject.text, last.end, last.begin == last.end);
    if (found.status == MatchStatus::GaveUp) give_up(context);
    if (found.status != MatchStatus::Found) break;
    visit(Match{&pattern, subject, found.groups}, part_of(subject, last.end, found.groups[0].begin));
    last = found.groups[0];
  }
  return last.end;
}

const Pattern* compile(Context& context, Str source, int64_t flags) {
  return Pattern::compile(context, source.text, flags);
}

const Pattern* already_compiled(Context& context, const Pattern& pattern, int64_t flags) {
  return flags == 0 ? &pattern : context.exit("flags for a pattern that is compiled already");
}

template <Anchoring anchoring>
std::optional<const Match*> find(Context& context, const Pattern& pattern, Str subject, int64_t position) {
  subject = classified(subject);
  const Regex* regex = pattern.regex_for(context, subject, anchoring);
  if (regex == nullptr) return {};
  const RegexMatch found =
      regex->search(subject.text, position <= 0 ? 0 : clamped_offset_of(context, subject, position));
  if (found.status == MatchStatus::GaveUp) give_up(context);
  if (found.status != MatchStatus::Found) return {};
  return kept(context, {&pattern, subject, found.groups});
}

Tuple* all_groups(Context& context, const Match& match, Value otherwise) {
  const size_t count = match.pattern->group_count();
  auto* items = context.allocate_array<Value>(count);
  for (size_t i = 0; i < count; ++i) items[i] = match.group(i + 1, otherwise);
  return context.make<Tuple>(items, count);
}

List* find_all(Context& context, const Pattern& pattern, Str subject) {
  List* found = List::make(context, 8);
  const Value empty = ascii_str("").boxed();
  each_match(context, pattern, subject, 0, [&](const Match& match, Str /*before*/) {
    const size_t count = pattern.group_count();
    found->append(context, count <= 1 ? match.group(count, empty) : Value::object(all_groups(context, match, empty)));
  });
  return found;
}

List* find_matches(Context& context, const Pattern& pattern, Str subject) {
  List* found = List::make(context, 8);
  each_match(context, pattern, subject, 0,
             [&](const Match& match, Str /*before*/) { found->append(context, Value::object(kept(context, match))); });
  return found;
}

List* split(Context& context, const Pattern& pattern, Str subject, int64_t max_splits) {
  List* parts = List::make(context, 8);
  const size_t end = each_match(context, pattern, subject, max_splits, [&](const Match& match, Str before) {
    parts->append(context, before.boxed());
    for (size_t i = 1; i <= pattern.group_count(); ++i) parts->append(context, match.group(i));
  });
  parts->append(context, part_of(subject, end, subject.text.size()).boxed());
  return parts;
}

// The matches at the odd indexes, and the text around them at the even ones.
List* cut_at_matches(Context& context, const Pattern& pattern, Str subject, int64_t limit) {
  List* parts = List::make(context, 8);
  const size_t end = each_match(context, pattern, subject, limit, [&](const Match& match, Str before) {
    parts->append(context, before.boxed());
    parts->append(context, Value::object(kept(context, match)));
  });
  parts->append(context, part_of(subject, end, subject.text.size()).boxed());
  return parts;
}

Str replace_matches(Context& context, const Pattern& pattern, const Replacement& replacement, const Str& subject,
                    int64_t limit, int64_t& count) {
  if (!replacement.suits(pattern)) return context.exit();
  TextBuilder out(context.arena(), subject.text.size() + 16);
  const size_t end = each_match(context, pattern, subject, limit, [&](const Match& match, Str before) {
    out.append(before.text);
    replacement.expand(pattern, subject.text, match.groups, out);
    ++count;
  });
  if (count == 0) return subject;
  out.append(subject.text.substr(end));
  return {out.view()};
}

Str substitute(Context& context, const Pattern& pattern, Prepared<Replacement> replacement, Str subject,
               int64_t limit) {
  const std::optional<std::string_view> by = replacement->literal();
  if (const ClassScanner* scanner = by && by->size() <= 1 && limit == 0 ? pattern.scanner_for(subject) : nullptr)
    return {scanner->replace_all(subject.text, *by, context.arena()), subject.known_ascii};
  int64_t count = 0;
  return replace_matches(context, pattern, *replacement, subject, limit, count);
}

Tuple* substitute_and_count(Context& context, const Pattern& pattern, Prepared<Replacement> replacement, Str subject,
                            int64_t limit) {
  int64_t count = 0;
  const Str text = replace_matches(context, pattern, *replacement, subject, limit, count);
  const Value parts[] = {text.boxed(), Value::integer(count)};
  return Tuple::make(context, parts);
}

Str source_of(const Pattern& pattern) { return {pattern.source()}; }
int64_t group_count_of(const Pattern& pattern) { return static_cast<int64_t>(pattern.group_count()); }

size_t group_number(Context& context, const Match& match, GroupKey key) {
  const size_t number = key.is(Kind::Int) ? key.payload : match.pattern->group_named(Str::from(key).text);
  return number <= match.pattern->group_count() ? number : context.raise(Raise::IndexError, "no such group");
}

Str whole_match(const Match& match) { return Str::from(match.group(0)); }
OptionalStr group(Context& context, const Match& match, GroupKey key) {
  return match.group(group_number(context, match, key));
}

Tuple* some_groups(Context& context, const Match& match, GroupKey first, GroupKey second, const Tuple& others) {
  auto* items = context.allocate_array<Value>(others.size + 2);
  for (size_t i = 0; i < others.size + 2; ++i) {
    const Value key = i == 0 ? first : i == 1 ? second : others.items[i - 2];
    if (!key.is(GroupKey::kinds)) return context.exit();
    items[i] = group(context, match, key);
  }
  return context.make<Tuple>(items, others.size + 2);
}

Dict* named_groups(Context& context, const Match& match, Value otherwise) {
  const std::vector<std::string>& names = match.pattern->group_names();
  Dict* groups = Dict::make(context, names.size());
  for (size_t i = 1; i < names.size(); ++i) {
    if (!names[i].empty()) groups->set(context, ascii_str(names[i]).boxed(), match.group(i, otherwise));
  }
  return groups;
}

template <size_t GroupSpan::* edge>
int64_t position_of(Context& context, const Match& match, GroupKey key) {
  const GroupSpan& span = match.groups[group_number(context, match, key)];
  return span.matched() ? index_of(context, match.subject, span.*edge) : -1;
}

Tuple* span_of(Context& context, const Match& match, GroupKey key) {
  const Value edges[] = {Value::integer(position_of<&GroupSpan::begin>(context, match, key)),
                         Value::integer(position_of<&GroupSpan::end>(context, match, key))};
  return Tuple::make(context, edges);
}

Str expand(Context& context, const Match& match, Prepared<Replacement> replacement) {
  if (!replacement->suits(*match.pattern)) return context.exit();
  TextBuilder out(context.arena());
  replacement->expand(*match.pattern, match.subject.text, match.groups, out);
  return {out.view()};
}

Str subject_of(const Match& match) { return match.subject; }

Str escape(Context& context, Str text) {
  TextBuilder out(context.arena(), text.text.size() + 8);
  for (const char c : text.text) {
    if (is_ascii_space(c) || std::string_view("()[]{}?*+-|^$\\.&~#").find(c) != not_found) out.append('\\');
    out.append(c);
  }
  return {out.view(), text.known_ascii};
}

}  // namespace

void declare_re(Table& table) {
  table.kind(Kind::Pattern) = {
      .name = "re.Pattern", .samples = R"([re.compile(p) for p in (r'\w+', r'(?P<a>\d)|(b)', r'(?i)\s*É?', r'^.|$')])"};
  table.kind(Kind::Match) = {.name = "re.Match",
                             .samples = R"([re.search(r'(?P<a>\d+)(x)?(.)', s) for s in ('a12b', 'é٣x😀')])"};
  constexpr std::string_view keys = "[0, 1, 2, 3, 4, -1, 'a', 'b', '']";
  constexpr std::string_view templates = R"(['', '-', r'<\1>', r'\g<a>\g<0>', r'\n\.', r'\q', 'é'])";

  table.function<compile>("re.compile(pattern, flags=0)")
      .rejects_none()
      .samples("pattern", R"([r'a+', r'(\w)\1', '(', '[^é]'])")
      .samples("flags", "[0, 2, 8, 16, 64, 256]");
  table.function<already_compiled>("re.compile(pattern, flags=0)").samples("flags", "[0]");
  table.function<escape>("re.escape(pattern)");
  table.method<find<Anchoring::None>>("re.Pattern.search(string, pos=0)").rejects_none();
  table.method<find<Anchoring::Start>>("re.Pattern.match(string, pos=0)").rejects_none();
  table.method<find<Anchoring::Both>>("re.Pattern.fullmatch(string, pos=0)").rejects_none();
  table.method<find_all>("re.Pattern.findall(string)").rejects_none();
  table.method<find_matches>("re.Pattern.finditer(string)").rejects_none().iterator();
  table.method<split>("re.Pattern.split(string, maxsplit=0)").rejects_none();
  table.function<substitute>("native.substitute(pattern, repl, string, count, /)").rejects_none();
  table.function<cut_at_matches>("native.cut_at_matches(pattern, string, count, /)").rejects_none();
  table.method<substitute_and_count>("re.Pattern.subn(repl, string, count=0)").samples("repl", templates);
  table.attribute<source_of>("re.Pattern.pattern");
  table.attribute<group_count_of>("re.Pattern.groups");

  table.method<whole_match>("re.Match.group()");
  table.method<group>("re.Match.group(group, /)").samples("group", keys);
  table.method<some_groups>("re.Match.group(first, second, /, *others)").samples("first", keys).samples("second", keys);
  table.function<group>("operator.getitem(a, b, /)").samples("b", keys);
  table.method<all_groups>("re.Match.groups(default=None)");
  table.method<named_groups>("re.Match.groupdict(default=None)");
  table.method<position_of<&GroupSpan::begin>>("re.Match.start(group=0, /)").samples("group", keys);
  table.method<position_of<&GroupSpan::end>>("re.Match.end(group=0, /)").samples("group", keys);
  table.method<span_of>("re.Match.span(group=0, /)").samples("group", keys);
  table.method<expand>("re.Match.expand(template)").samples("template", templates);
  table.attribute<subject_of>("re.Match.string");
}

}  // namespace firesteel::python
