// An array in a back end's memory. It keeps its capacity, so steady running allocates nothing.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "backend/device.hpp"

namespace comd {

/// Room for `count` items and for the way counts wander: 2% more, and small arrays double.
inline std::size_t withSlack(std::size_t count) {
  return count + std::max(count / 50, std::min<std::size_t>(count, 1 << 16)) + 16;
}

template <class T>
class Buffer {
 public:
  explicit Buffer(Device& backend) : backend_(&backend) {}
  Buffer(Buffer&& other) noexcept : backend_(other.backend_) { swapMemory(other); }
  Buffer& operator=(Buffer&&) = delete;
  ~Buffer() { backend_->release(data_, capacity_ * sizeof(T)); }

  T* data() const { return static_cast<T*>(data_); }
  std::size_t capacity() const { return capacity_; }

  /// Makes room for `count` items. Only the first `keep` are sure to survive.
  T* reserve(std::size_t count, std::size_t keep = 0) {
    return count <= capacity_ ? data() : reallocate(withSlack(count), keep);
  }
  T* reallocate(std::size_t capacity, std::size_t keep) {
    if (keep == 0) release();  // never hold both at once
    Buffer larger(*backend_);
    larger.data_ = backend_->allocate(capacity * sizeof(T));
    larger.capacity_ = capacity;
    if (keep > 0) backend_->copy(larger.data_, data_, keep * sizeof(T));
    swapMemory(larger);
    return data();
  }

  /// Makes room too, and zeroes all of it if that takes new memory.
  T* reserveZeroed(std::size_t count) {
    if (count <= capacity_) return data();
    reserve(count);
    return zeroed(capacity_);
  }

  T* zeroed(std::size_t count) {
    backend_->zero(reserve(count), count * sizeof(T));
    return data();
  }

  T* upload(std::span<const T> items) {
    backend_->upload(reserve(items.size()), items.data(), items.size_bytes());
    return data();
  }

  std::vector<T> download(std::size_t count) const {
    std::vector<T> items(count);
    backend_->download(items.data(), data_, count * sizeof(T));
    return items;
  }

  void release() { Buffer(*backend_).swapMemory(*this); }
  void swapMemory(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(capacity_, other.capacity_);
  }

 private:
  Device* backend_;
  void* data_ = nullptr;
  std::size_t capacity_ = 0;
};

}  // namespace comd
