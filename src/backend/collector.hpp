#pragma once

#include <array>

#include "backend/backend.hpp"
#include "backend/buffer.hpp"

namespace comd {

/// Brings records of chosen atoms to the host, through memory that it keeps from call to call.
template <class Record>
class Collector {
 public:
  explicit Collector(Device& device) : records_(device) {}

  /// `describe(i)` for each i below `count` that is `wanted`, in any order.
  template <Backend B, class Predicate, class Describe>
  std::vector<Record> collect(B& backend, std::size_t count, const Predicate& wanted,
                              const Describe& describe) {
    for (std::size_t found = 0;;) {
      // The first record's place holds the count, so that one copy usually brings back all.
      Record* records = records_.reserve(1 + std::max(found, likely));
      const std::size_t room = records_.capacity() - 1;
      auto* counter = reinterpret_cast<std::uint32_t*>(records);
      backend.zero(records, (1 + likely) * sizeof(Record));
      backend.forEach(count, [=] COMD_SHARED(std::size_t i) {
        if (!wanted(i)) return;
        const std::uint32_t place = B::atomicIncrement(counter);
        if (place < room) records[1 + place] = describe(i);
      });
      std::vector<Record> collected = records_.download(1 + likely);
      found = bitCast<std::array<std::uint32_t, sizeof(Record) / 4>>(collected[0])[0];
      if (found > room) continue;
      if (found > likely) collected = records_.download(1 + found);
      if (room > mostKept) records_.release();
      collected[0] = collected[found];
      collected.resize(found);
      return collected;
    }
  }

 private:
  static constexpr std::size_t likely = 64;
  static constexpr std::size_t mostKept = 1 << 17;

  Buffer<Record> records_;
};

}  // namespace comd
