#include <cstdio>

#include "check.hpp"

int main() {
  int failed = 0;
  for (const auto& [name, run] : check::cases()) {
    try {
      run();
    } catch (const check::Failure& failure) {
      std::printf("FAILED %s\n  %s\n", name, failure.message.c_str());
      ++failed;
    } catch (const std::exception& error) {
      std::printf("FAILED %s\n  threw: %s\n", name, error.what());
      ++failed;
    }
  }
  std::printf("%zu tests, %d failures\n", check::cases().size(), failed);
  return failed != 0;
}
