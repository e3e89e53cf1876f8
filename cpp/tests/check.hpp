// The whole test framework: TEST("a sentence") { CHECK(...); NEAR(...); THROWS(...); }
#pragma once

#include <cmath>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace check {

using Case = std::pair<const char*, void (*)()>;

inline std::vector<Case>& cases() {
  static std::vector<Case> all;
  return all;
}

struct Failure {
  std::string message;
};

inline void require(bool holds, const std::string& what, const char* file, int line) {
  if (!holds) throw Failure{std::string(file) + ":" + std::to_string(line) + ": " + what};
}

inline void near(double found, double wanted, double tolerance, const char* file, int line) {
  require(found == wanted || std::abs(found - wanted) <= tolerance,
          std::to_string(found) + " is not near " + std::to_string(wanted), file, line);
}

template <class Work>
bool throws(Work work, const std::string& words) {
  try {
    work();
  } catch (const std::exception& error) {
    return std::string(error.what()).find(words) != std::string::npos;
  }
  return false;
}

}  // namespace check

#define CHECK_JOIN_(a, b) a##b
#define CHECK_JOIN(a, b) CHECK_JOIN_(a, b)
#define TEST(name)                                                            \
  static void CHECK_JOIN(test_, __LINE__)();                                  \
  [[maybe_unused]] static const bool CHECK_JOIN(added_, __LINE__) =           \
      (check::cases().emplace_back(name, CHECK_JOIN(test_, __LINE__)), true); \
  static void CHECK_JOIN(test_, __LINE__)()
#define CHECK(...) check::require((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define NEAR(found, wanted, tolerance) check::near(found, wanted, tolerance, __FILE__, __LINE__)
#define THROWS(words, ...) CHECK(check::throws([&] { __VA_ARGS__; }, words))
