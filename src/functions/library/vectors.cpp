// Arrays of floats as vectors. Sums are taken in doubles.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "functions/library/aggregates.h"
#include "functions/registry.h"

namespace firesteel::functions {
namespace {

using Vector = std::vector<double>;

ExprPtr vector_at(const Call& call, size_t index) {
  if (!call.type(index).same_shape(DataType::array(TypeId::Float))) throw call.wrong_type(index, R"("ARRAY<FLOAT>")");
  return call[index];
}

// Nothing if an element is null.
std::optional<Vector> read_vector(Ref array) {
  Vector vector;
  for (const Ref element : array.elements()) {
    if (element.is_null()) return std::nullopt;
    vector.push_back(element.as<float>());
  }
  return vector;
}

void write_divided(const Vector& vector, double divisor, Slot result) {
  Slot next = result.make_list(vector.size());
  for (const double element : vector) (next++).set(static_cast<float>(element / divisor));
}

void check_sizes(std::string_view function, size_t a, size_t b) {
  if (a == b) return;
  throw Error(ErrorKind::Runtime, "VECTOR_DIMENSION_MISMATCH",
              fmt::format("Vectors passed to `{}` must have the same dimension, but got {} and {}.", function, a, b));
}

std::optional<double> inner_product(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

std::optional<double> cosine(const Vector& a, const Vector& b) {
  const double lengths = std::sqrt(*inner_product(a, a) * *inner_product(b, b));
  return lengths == 0 ? std::nullopt : std::optional(*inner_product(a, b) / lengths);
}

std::optional<double> distance(const Vector& a, const Vector& b) {
  return std::sqrt(std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                                      [](double x, double y) { return (x - y) * (x - y); }));
}

template <std::optional<double> (*measure)(const Vector&, const Vector&)>
ExprPtr of_two(Call& call) {
  return call.dynamic(
      {vector_at(call, 0), vector_at(call, 1)}, TypeId::Float,
      [name = call.name()](const Row& row) {
        check_sizes(name, row[0].elements().size, row[1].elements().size);
        const std::optional<Vector> a = read_vector(row[0]);
        const std::optional<Vector> b = read_vector(row[1]);
        const std::optional<double> result = a && b ? measure(*a, *b) : std::nullopt;
        result ? row.result.set(static_cast<float>(*result)) : row.result.set_null();
      },
      Nullable | MayFail);
}

double norm_of(const Vector& vector, float degree) {
  if (degree == 2) return std::sqrt(*inner_product(vector, vector));
  double norm = 0;
  for (const double element : vector)
    norm = degree == 1 || std::isnan(element) ? norm + std::abs(element) : std::max(norm, std::abs(element));
  return norm;
}

ExprPtr norm(Call& call) {
  call.set_default(1, plan::literal(TypeId::Float, {2.0}));
  if (!call.type(1).is(TypeId::Float)) throw call.wrong_type(1, R"("FLOAT")");
  const bool normalizes = call.name() == "vector_normalize";
  return call.dynamic(
      {vector_at(call, 0), call[1]}, normalizes ? DataType::array(TypeId::Float) : TypeId::Float,
      [normalizes](const Row& row) {
        const float degree = row[1].as<float>();
        if (degree != 1 && degree != 2 && degree != INFINITY) {
          throw Error(ErrorKind::Runtime, "INVALID_VECTOR_NORM_DEGREE",
                      fmt::format("The degree of a norm must be 1.0, 2.0, or float('inf'), but got {}.", degree));
        }
        const std::optional<Vector> vector = read_vector(row[0]);
        const double length = vector ? norm_of(*vector, degree) : 0;
        if (!vector || (normalizes && length == 0 && !vector->empty())) return row.result.set_null();
        normalizes ? write_divided(*vector, length, row.result) : row.result.set(static_cast<float>(length));
      },
      Nullable | MayFail);
}

ExprPtr total(Call& call) {
  return call.dynamic(
      {gather(call, vector_at(call, 0), false)}, DataType::array(TypeId::Float, false),
      [name = call.name()](const Row& row) {
        Vector sum;
        double count = 0;
        for (const Ref array : row[0].elements()) {
          const std::optional<Vector> vector = read_vector(array);
          if (!vector) continue;
          if (++count == 1) sum.resize(vector->size());
          check_sizes(name, sum.size(), vector->size());
          std::ranges::transform(sum, *vector, sum.begin(), std::plus());
        }
        count == 0 ? row.result.set_null() : write_divided(sum, name == "vector_avg" ? count : 1, row.result);
      },
      MayFail);
}

constexpr Function functions[] = {
    {"vector_inner_product", 2, 2, of_two<inner_product>},
    {"vector_cosine_similarity", 2, 2, of_two<cosine>},
    {"vector_l2_distance", 2, 2, of_two<distance>},
    {"vector_norm", 1, 2, norm},
    {"vector_normalize", 1, 2, norm},
    {"vector_sum", 1, 1, total, Aggregate},
    {"vector_avg", 1, 1, total, Aggregate},
};

}  // namespace

const Family vector_family{"Vectors", functions};

}  // namespace firesteel::functions
