#pragma once

#include <cstdint>
#include <memory>

namespace combitree {

// Uninitialised numbers on a cache-line boundary.
template <class Number>
class Aligned {
 public:
  Aligned() = default;
  explicit Aligned(size_t count)
      : storage_(new Number[count + 64 / sizeof(Number)]), size_(count) {}

  size_t size() const { return storage_ ? size_ : 0; }
  Number* data() const {
    const auto address = reinterpret_cast<uintptr_t>(storage_.get());
    return storage_.get() + (64 - address % 64) % 64 / sizeof(Number);
  }
  // Discards the contents if it has to grow.
  Number* at_least(size_t count) {
    if (size() < count) *this = Aligned(count);
    return data();
  }

 private:
  std::unique_ptr<Number[]> storage_;
  size_t size_ = 0;
};

}  // namespace combitree
