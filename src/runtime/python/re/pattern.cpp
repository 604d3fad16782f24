#include "runtime/python/re/pattern.h"

#include <algorithm>

#include "runtime/python/re/translation.h"
#include "runtime/python/text/characters.h"
#include "runtime/python/text/strings.h"

namespace firesteel::python {

using namespace runtime;

const Pattern* Pattern::compile(Context& context, std::string_view source, int64_t flags) {
  return context.prepared<Pattern>(
      concatenate(context, {{reinterpret_cast<const char*>(&flags), sizeof flags}, source}));
}

std::unique_ptr<Pattern> Pattern::prepare(Context& context, std::string_view key) {
  auto pattern = std::make_unique<Pattern>();
  pattern->flags_ = load_unaligned<int64_t>(key.begin());
  pattern->source_ = key.substr(sizeof(int64_t));
  std::optional<Translation> translation = translate_pattern(pattern->source_, pattern->flags_, Subjects::Ascii);
  if (!translation) return context.exit("a regular expression that is invalid, or that PCRE2 may match differently");
  pattern->group_names_ = std::move(translation->group_names);
  pattern->shape_ = translation->shape;
  return pattern;
}

size_t Pattern::group_named(std::string_view name) const {
  return name.empty() ? group_names_.size() : std::ranges::find(group_names_, name) - group_names_.begin();
}

const std::optional<Regex>& Pattern::variant(Subjects subjects, Anchoring anchoring) const {
  return variants_[static_cast<size_t>(subjects)][static_cast<size_t>(anchoring)].get([&]() -> std::optional<Regex> {
    const std::optional<Translation> translation = translate_pattern(source_, flags_, subjects);
    if (!translation) return std::nullopt;
    const std::string text = anchoring == Anchoring::Both ? "(?:" + translation->pcre2 + ")\\z" : translation->pcre2;
    auto compiled =
        Regex::compile(text, {.utf8 = subjects == Subjects::Unicode, .anchor_start = anchoring != Anchoring::None});
    auto* regex = std::get_if<Regex>(&compiled);
    return regex != nullptr ? std::optional(std::move(*regex)) : std::nullopt;
  });
}

const ClassScanner* Pattern::scanner_for(const Str& subject) const {
  if (shape_ == PatternShape::Other || !ClassScanner::can_scan(subject.text) || !is_settled(subject.text))
    return nullptr;
  const std::optional<ClassScanner>& scanner = scanner_.get([&] {
    const std::optional<Regex>& regex = variant(Subjects::Unicode, Anchoring::None);
    return regex ? std::optional(ClassScanner(*regex, shape_ == PatternShape::Run)) : std::nullopt;
  });
  return scanner ? &*scanner : nullptr;
}

const Regex* Pattern::regex_for(Context& context, const Str& subject, Anchoring anchoring) const {
  if (!subject.known_ascii && !require_settled(context, subject)) return nullptr;
  const std::optional<Regex>& regex = variant(subject.known_ascii ? Subjects::Ascii : Subjects::Unicode, anchoring);
  return regex ? &*regex : context.exit();
}

}  // namespace firesteel::python
