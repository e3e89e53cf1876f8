// Refusing a request that cannot fit, before any of it is allocated.
#pragma once

#include <new>
#include <string>
#include <utility>

namespace combitree {

// A std::bad_alloc, so Python sees a MemoryError.
class TooLarge : public std::bad_alloc {
 public:
  explicit TooLarge(std::string message) : message_(std::move(message)) {}
  const char* what() const noexcept override { return message_.c_str(); }

 private:
  std::string message_;
};

// Throws TooLarge if `bytes` is more than the machine, its container or the process limit allows.
// A double, so that products of sizes cannot wrap. `what` is the subject of "... needs 3.2 GB".
void require_memory(double bytes, const std::string& what);

}  // namespace combitree
