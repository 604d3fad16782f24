#pragma once

// Spark's random sequences, bit for bit. `skip` passes over values as that many calls of `next` would.

#include <array>
#include <cstdint>
#include <optional>
#include <random>
#include <string>

namespace firesteel::runtime::spark {

// Spark's XORShiftRandom.
class XorShift {
 public:
  explicit XorShift(int64_t seed);

  uint64_t next_bits(int count);
  // Takes logarithmic time.
  void skip(uint64_t count);

 private:
  uint64_t state_;
};

// From 0 up to, but not including, 1.
class UniformDoubles {
 public:
  explicit UniformDoubles(int64_t seed) : bits_(seed) {}

  double next();
  void skip(uint64_t count) { bits_.skip(2 * count); }

 private:
  XorShift bits_;
};

// Of letters and digits.
class RandomStrings {
 public:
  RandomStrings(int64_t seed, size_t size) : bits_(seed), size_(size) {}

  std::string next();
  void skip(uint64_t count) { bits_.skip(size_ * count); }

 private:
  XorShift bits_;
  size_t size_;
};

// Java's nextGaussian, which makes them in pairs.
class NormalDoubles {
 public:
  explicit NormalDoubles(int64_t seed) : uniform_(seed) {}

  double next();
  void skip(uint64_t count);

 private:
  // A point inside the unit circle, and the square of its distance from the centre.
  std::array<double, 3> next_point();

  UniformDoubles uniform_;
  std::optional<double> second_of_pair_;
};

class RandomUuids {
 public:
  explicit RandomUuids(int64_t seed);

  // The upper and lower halves.
  std::array<uint64_t, 2> next();
  void skip(uint64_t count) { words_.discard(4 * count); }

 private:
  std::mt19937 words_;
};

}  // namespace firesteel::runtime::spark
