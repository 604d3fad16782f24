#include "compiler/snapshot.h"

#include <simdjson.h>

#include <algorithm>
#include <array>

#include "common/error.h"
#include "compiler/program.h"
#include "runtime/text/utf8.h"

namespace firesteel::compiler {
namespace {

using python::Value;
using Json = simdjson::dom::element;

constexpr auto opcode_names = std::to_array<std::string_view>(
    {"const",  "null",        "pop",       "copy",         "swap",          "load",
     "take",   "store",       "make_cell", "load_cell",    "store_cell",    "attribute",
     "method", "apply",       "call",      "call_spread",  "make_function", "set_function_part",
     "unpack", "unpack_star", "jump",      "jump_if_true", "jump_if_false", "for_iter",
     "return", "yield",       "raise",     "unsupported"});
constexpr auto type_names = std::to_array<std::string_view>(
    {"tuple", "list", "set", "frozenset", "dict", "bytes", "float", "alias", "call", "name", "code", "function",
     "partial", "method", "property", "class", "instance", "opaque"});
static_assert(opcode_names.size() == static_cast<size_t>(Opcode::Unsupported) + 1);
static_assert(type_names.size() == static_cast<size_t>(Object::Type::Opaque) + 1);

template <class Enum>
Enum named(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw internal_error("a snapshot holds the unknown name " + std::string(name));
  return static_cast<Enum>(found - names.begin());
}

class Reader {
 public:
  explicit Reader(Snapshot& snapshot) : snapshot_(snapshot) {}

  void read(Json root) {
    const simdjson::dom::array objects = root["objects"];
    for ([[maybe_unused]] const Json each : objects) snapshot_.objects.emplace_back();
    auto object = snapshot_.objects.begin();
    for (const Json each : objects) read_object(each, *object++);
    snapshot_.functions = operands(root["functions"]);
    for (const auto [name, model] : root["models"].get_object()) snapshot_.models[text(name)] = operand(model);
    snapshot_.may_mutate = root["may_mutate"];
    snapshot_.may_rebind = root["may_rebind"];
  }

 private:
  std::string_view text(std::string_view text) { return snapshot_.program->constants.copy(text); }
  const Object* object_at(Json reference) { return &snapshot_.objects.at(uint64_t{reference.at(0)}); }

  Value operand(Json json) {
    using Type = simdjson::dom::element_type;
    switch (json.type()) {
      case Type::NULL_VALUE: return Value::none();
      case Type::BOOL: return Value::boolean(json);
      case Type::INT64: return Value::integer(json);
      case Type::DOUBLE: return Value::floating(json);
      case Type::STRING: return python::Str{text(json), runtime::is_ascii(json)}.boxed();
      default: return Value::pointer(Kind::Prepared, object_at(json));
    }
  }

  std::vector<Value> operands(simdjson::dom::array list) {
    std::vector<Value> values;
    for (const Json each : list) values.push_back(operand(each));
    return values;
  }

  std::vector<std::string_view> texts(simdjson::dom::array list) {
    std::vector<std::string_view> values;
    for (const Json each : list) values.push_back(text(each));
    return values;
  }

  void read_object(Json json, Object& object) {
    object.type = named<Object::Type>(type_names, json["type"]);
    for (const auto [key, value] : json.get_object()) {
      if (key == "name") object.name = text(value);
      if (key == "items") object.items = operands(value);
      if (key == "defaults") object.defaults = operands(value);
      if (key == "fields") object.fields = texts(value);
      if (key == "is_model") object.is_model = value;
      if (key == "code" || key == "class") object.definition = object_at(value);
      if (key == "keywords") {
        for (const auto [name, each] : value.get_object()) object.keywords.emplace_back(text(name), operand(each));
      }
      if (key == "attributes") {
        for (const auto [name, each] : value.get_object()) object.attributes[text(name)] = operand(each);
      }
    }
    if (object.type == Object::Type::Code) object.code = read_code(json, object);
  }

  std::unique_ptr<Code> read_code(Json json, const Object& object) {
    auto code = std::make_unique<Code>(Code{.name = object.name,
                                            .file = text(json["file"]),
                                            .is_model = object.is_model,
                                            .is_generator = json["is_generator"],
                                            .variables = texts(json["variables"]),
                                            .free = json["free"],
                                            .positional_only = json["positional_only"],
                                            .positional = json["positional"],
                                            .keyword_only = json["keyword_only"],
                                            .extra_positions = json["extra_positions"],
                                            .extra_keywords = json["extra_keywords"]});
    for (const Json step : json["instructions"]) {
      const auto number = [&](size_t index) { return static_cast<uint32_t>(int64_t{step.at(index)}); };
      code->steps.push_back({.opcode = named<Opcode>(opcode_names, step.at(0)),
                             .number = number(1),
                             .operand = operand(step.at(2)),
                             .line = number(3),
                             .handler = static_cast<int32_t>(number(4)),
                             .handler_depth = number(5),
                             .pushes_offset = step.at(6)});
    }
    analyse_control_flow(*code);
    return code;
  }

  Snapshot& snapshot_;
};

}  // namespace

Snapshot read_snapshot(std::string_view bytes) {
  try {
    simdjson::dom::parser parser;
    const Json root = parser.parse(bytes.data(), bytes.size());
    if (std::string_view refusal; root["refusal"].get(refusal) == simdjson::SUCCESS)
      throw Refusal{std::string(refusal)};
    Snapshot snapshot{.program = std::make_shared<Program>(static_cast<int>(int64_t{root["python"]}))};
    snapshot.program->constants.set_local_zone(runtime::TimeZone::named(std::string_view{root["zone"]}));
    Reader(snapshot).read(root);
    return snapshot;
  } catch (const simdjson::simdjson_error& error) {
    throw internal_error(std::string("a snapshot is malformed: ") + error.what());
  }
}

}  // namespace firesteel::compiler
