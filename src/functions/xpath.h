#pragma once

// XPath 1.0 on libxml2, with the answers of Java's, which Spark runs without regard to namespaces.

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace firesteel::functions {

// Each method parses `xml` and throws where it or the path is malformed. Nothing outside `xml` is ever read.
class XPath {
 public:
  // Refuses a path for which libxml2's answer could differ from Java's.
  explicit XPath(std::string_view path);

  bool boolean(std::string_view xml) const;
  double number(std::string_view xml) const;
  std::string text(std::string_view xml) const;
  // The DOM value of each node, which an element does not have.
  std::vector<std::optional<std::string>> node_values(std::string_view xml) const;

 private:
  class Evaluation;

  std::string path_;
  std::set<std::string> names_;  // and all other tokens
  bool descends_ = false;
  bool asks_for_qualified_names_ = false;
  bool may_compare_numbers_ = false;
};

}  // namespace firesteel::functions
