#pragma once

// What unresolved and resolved plans have in common.

#include <map>
#include <memory>
#include <string>

namespace firesteel::plan {

struct Node;
using PlanPtr = std::shared_ptr<const Node>;

enum class JoinType { Inner, Cross, Left, Right, Full, Semi, Anti };
enum class SetOperator { Union, Intersect, Except };
enum class SubqueryKind { Scalar, Exists, In };
enum class CastMode { Session, Legacy, Ansi, Try };  // Session: as spark.sql.ansi.enabled says
enum class SaveMode { ErrorIfExists, Append, Overwrite, Ignore };

struct SortDirection {
  bool ascending = true;
  bool nulls_first = true;

  bool operator==(const SortDirection&) const = default;
};

using Options = std::map<std::string, std::string>;  // keys in lower case

}  // namespace firesteel::plan
