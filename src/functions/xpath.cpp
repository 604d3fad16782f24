#include "functions/xpath.h"

#include <fmt/core.h>
#include <libxml/parser.h>
#include <libxml/xpath.h>
#include <libxml/xpathInternals.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>
#include <unordered_map>

#include "common/error.h"
#include "runtime/number/float_text.h"
#include "runtime/spark/number_text.h"
#include "runtime/text/ascii.h"

namespace firesteel::functions {
namespace {

template <auto release>
struct Releaser {
  template <class T>
  void operator()(T* object) const {
    release(object);
  }
};
template <class T, auto release>
using Owned = std::unique_ptr<T, Releaser<release>>;
using Object = Owned<xmlXPathObject, xmlXPathFreeObject>;

std::string_view view_of(const xmlChar* text) { return text != nullptr ? reinterpret_cast<const char*>(text) : ""; }
const xmlChar* xml_text(const char* text) { return reinterpret_cast<const xmlChar*>(text); }

std::string take(xmlChar* text) {
  std::string copy(view_of(text));
  xmlFree(text);
  return copy;
}

std::span<xmlNode*> nodes_of(const xmlXPathObject& object) {
  if (object.nodesetval == nullptr) return {};
  return {object.nodesetval->nodeTab, static_cast<size_t>(object.nodesetval->nodeNr)};
}

// libxml2 reads exponents, which XPath has none of, and neither reads nor writes numbers exactly.
double read_number(std::string_view text) {
  text = runtime::spark::java_trim(text);
  return text.find_first_not_of("-.0123456789") == std::string_view::npos ? runtime::parse_double(text).value_or(NAN)
                                                                          : NAN;
}

std::string number_text(double value) {
  if (!std::isfinite(value)) return std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity";
  Arena arena;
  runtime::TextBuilder out(arena);
  if (value < 0) out.append('-');
  runtime::append_positional(out, runtime::shortest_digits(value));
  const std::string_view text = out.view();
  return std::string(text.substr(0, text.size() - (text.ends_with(".0") ? 2 : 0)));
}

std::string to_text(xmlXPathObject& object) {
  return object.type == XPATH_NUMBER ? number_text(object.floatval) : take(xmlXPathCastToString(&object));
}

double to_number(xmlXPathObject& object) {
  const bool is_text = object.type == XPATH_NODESET || object.type == XPATH_STRING;
  return is_text ? read_number(to_text(object)) : xmlXPathCastToNumber(&object);
}

// The arguments of a function, or the context node where there are none.
std::vector<Object> pop_arguments(xmlXPathParserContext* call, int count) {
  std::vector<Object> arguments(std::max(count, 1));
  for (size_t i = arguments.size(); i-- > 0;) {
    arguments[i].reset(count > 0 ? valuePop(call) : xmlXPathNewNodeSet(call->context->node));
  }
  return arguments;
}

void exact_number(xmlXPathParserContext* call, int count) {
  if (count > 1) return xmlXPathErr(call, XPATH_INVALID_ARITY);
  valuePush(call, xmlXPathNewFloat(to_number(*pop_arguments(call, count)[0])));
}

void exact_sum(xmlXPathParserContext* call, int count) {
  if (count != 1 || call->value->type != XPATH_NODESET) return xmlXPathErr(call, XPATH_INVALID_TYPE);
  const Object nodes(valuePop(call));
  double sum = 0;
  for (xmlNode* node : nodes_of(*nodes)) sum += read_number(take(xmlXPathCastNodeToString(node)));
  valuePush(call, xmlXPathNewFloat(sum));
}

template <int min_count, int max_count>
void exact_concat(xmlXPathParserContext* call, int count) {
  if (count < min_count || count > max_count) return xmlXPathErr(call, XPATH_INVALID_ARITY);
  std::string text;
  for (const Object& argument : pop_arguments(call, count)) text += to_text(*argument);
  valuePush(call, xmlXPathNewCString(text.c_str()));
}

// Null for a function that is left to libxml2.
xmlXPathFunction find_override(void* /*data*/, const xmlChar* name, const xmlChar* /*uri*/) {
  const std::string_view wanted = view_of(name);
  if (wanted == "number") return exact_number;
  if (wanted == "sum") return exact_sum;
  if (wanted == "string") return exact_concat<0, 1>;
  return wanted == "concat" ? exact_concat<2, INT32_MAX> : nullptr;
}

bool is_name_character(char c) { return runtime::is_ascii_alnum(c) || c == '_' || c == '-' || c == '.' || c < 0; }

// A name, a number, a string or a symbol.
std::string_view take_token(std::string_view& path) {
  size_t size = path.starts_with("::") ? 2 : 1;
  if (path[0] == '\'' || path[0] == '"') {
    size = std::min(path.find(path[0], 1), path.size() - 1) + 1;
  } else if (path[0] != '-' && is_name_character(path[0])) {
    const bool is_number = runtime::is_ascii_digit(path[0]) || path[0] == '.';
    while (size < path.size() && is_name_character(path[size]) && (!is_number || path[size] != '-')) ++size;
  }
  const std::string_view token = path.substr(0, size);
  path.remove_prefix(size);
  return token;
}

bool is_text_node(const xmlNode* node) {
  return node != nullptr && (node->type == XML_TEXT_NODE || node->type == XML_CDATA_SECTION_NODE);
}

}  // namespace

class XPath::Evaluation {
 public:
  Evaluation(const XPath& path, std::string_view xml) : path_(path) {
    constexpr int quiet_and_closed = XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_IGNORE_ENC;
    document_.reset(xmlReadMemory(xml.data(), static_cast<int>(xml.size()), nullptr, "UTF-8", quiet_and_closed));
    if (!document_) throw Error(ErrorKind::Execution, "", fmt::format("Invalid XML document: {}", xml.substr(0, 1000)));
    if (document_->intSubset != nullptr && document_->intSubset->children != nullptr) {
      throw unsupported("XML that declares entities, elements or attributes");
    }
    make_like_java(xmlDocGetRootElement(document_.get()));

    const Owned<xmlXPathContext, xmlXPathFreeContext> context(xmlXPathNewContext(document_.get()));
    context->node = reinterpret_cast<xmlNode*>(document_.get());
    context->error = [](void*, auto) {};
    xmlXPathRegisterFuncLookup(context.get(), find_override, nullptr);
    result_.reset(xmlXPathEval(xml_text(path.path_.c_str()), context.get()));
    if (!result_) throw invalid_path();
  }

  xmlXPathObject& result() const { return *result_; }

  Error invalid_path() const { return {ErrorKind::Execution, "", fmt::format("Invalid XPath '{}'", path_.path_)}; }

  std::optional<std::string> value_of(xmlNode* node) const {
    if (node->type == XML_ELEMENT_NODE || node->type == XML_DOCUMENT_NODE) return std::nullopt;
    const auto first_piece = first_piece_sizes_.find(node);
    return take(xmlXPathCastNodeToString(node))
        .substr(0, first_piece != first_piece_sizes_.end() ? first_piece->second : std::string::npos);
  }

 private:
  // The parser limits the depth.
  void make_like_java(xmlNode* element) {
    drop_prefix(element);
    for (xmlAttr* attribute = element->properties; attribute != nullptr; attribute = attribute->next) {
      drop_prefix(reinterpret_cast<xmlNode*>(attribute));
      if (attribute->children != nullptr) refuse_exponent(attribute->children);
    }
    for (xmlNode* child = element->children; child != nullptr; child = child->next) {
      if (child->type == XML_ENTITY_REF_NODE) throw unsupported("XML that uses entities of an external DTD");
      if (child->type == XML_ELEMENT_NODE) make_like_java(child);
      if (is_text_node(child) && is_text_node(child->next)) join_texts(child);
      if (is_text_node(child)) refuse_exponent(child);
    }
  }

  // In a comparison libxml2 would take "1e3" for a number, and Java would not.
  void refuse_exponent(const xmlNode* text) const {
    if (!path_.may_compare_numbers_ || !runtime::parse_double(runtime::spark::java_trim(view_of(text->content))))
      return;
    if (view_of(text->content).find_first_of("eE") == std::string_view::npos) return;
    throw unsupported("comparing numbers in an XPath on XML that has numbers with exponents");
  }

  void drop_prefix(xmlNode* node) const {
    const size_t colon = view_of(node->name).find(':');  // The parser leaves an undeclared prefix in the name.
    const bool has_prefix = colon != std::string_view::npos || (node->ns != nullptr && node->ns->prefix != nullptr);
    node->ns = nullptr;
    if (!has_prefix) return;
    const std::string local_name(view_of(node->name).substr(colon + 1));
    if (path_.asks_for_qualified_names_) throw unsupported("name() in an XPath on XML with prefixes");
    // Java's `a/b` finds p:b, but whether its `//b` does depends on how it optimises the path.
    if (path_.descends_ && path_.names_.contains(local_name)) {
      throw unsupported("searching an XPath's descendants for a name that has a prefix");
    }
    xmlNodeSetName(node, xml_text(local_name.c_str()));
  }

  // Text and CDATA side by side are one node to XPath, whose DOM value in Java is only the first piece.
  void join_texts(xmlNode* first) {
    first_piece_sizes_[first] = view_of(first->content).size();
    std::string rest;
    while (is_text_node(first->next)) {
      const Owned<xmlNode, xmlFreeNode> piece(first->next);
      rest += view_of(piece->content);
      xmlUnlinkNode(piece.get());
    }
    xmlNodeAddContent(first, xml_text(rest.c_str()));
  }

  const XPath& path_;
  Owned<xmlDoc, xmlFreeDoc> document_;
  Object result_;
  std::unordered_map<const xmlNode*, size_t> first_piece_sizes_;
};

XPath::XPath(std::string_view path) : path_(path) {
  xmlInitParser();
  if (path.find('\0') != std::string_view::npos) throw unsupported("a NUL character in an XPath");
  int open_predicates = 0;
  bool after_operand = false;
  bool has_equality = false;
  bool has_number = false;
  for (std::string_view rest = runtime::spark::java_trim(path); !rest.empty();) {
    const std::string_view token = take_token(rest);
    rest = runtime::spark::java_trim(rest);
    const std::string_view function_or_axis = rest.starts_with('(') || rest.starts_with("::") ? token : "";
    if (token == ":" || function_or_axis == "lang" || function_or_axis.starts_with("namespace")) {
      throw unsupported("namespaces in an XPath");
    }
    if (function_or_axis == "name") asks_for_qualified_names_ = true;
    descends_ |= (token == "/" && rest.starts_with('/')) || function_or_axis.starts_with("descendant") ||
                 function_or_axis == "following" || function_or_axis == "preceding";
    names_.emplace(token);
    has_equality |= token == "=";
    has_number |= runtime::is_ascii_digit(token[0]) || (token.size() > 1 && token[0] == '.' && token != "..");
    may_compare_numbers_ |= token == "<" || token == ">" || (has_equality && has_number);
    open_predicates += token == "[" ? 1 : token == "]" ? -1 : 0;
    // libxml2 would compute with numbers that it read inexactly.
    const bool computes =
        token == "+" || token == "-" || (after_operand && (token == "*" || token == "div" || token == "mod"));
    if (computes && open_predicates == 0) throw unsupported("arithmetic outside the predicates of an XPath");
    // As the XPath standard has it, a name or `*` after an operand is an operator.
    const bool is_name = token == "*" || (token != "-" && is_name_character(token[0]));
    after_operand = is_name ? !after_operand : token == ")" || token == "]" || token[0] == '\'' || token[0] == '"';
  }
}

bool XPath::boolean(std::string_view xml) const { return xmlXPathCastToBoolean(&Evaluation(*this, xml).result()) != 0; }

double XPath::number(std::string_view xml) const { return to_number(Evaluation(*this, xml).result()); }

std::string XPath::text(std::string_view xml) const { return to_text(Evaluation(*this, xml).result()); }

std::vector<std::optional<std::string>> XPath::node_values(std::string_view xml) const {
  const Evaluation evaluation(*this, xml);
  if (evaluation.result().type != XPATH_NODESET) throw evaluation.invalid_path();
  std::vector<std::optional<std::string>> values;
  for (xmlNode* node : nodes_of(evaluation.result())) values.push_back(evaluation.value_of(node));
  return values;
}

}  // namespace firesteel::functions
