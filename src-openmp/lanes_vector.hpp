// Moving data between records in memory and the lanes of vectors. Gather instructions are slow on
// many processors, so records are loaded 16 or 32 bytes at a time and transposed.
#pragma once

#include <array>

#include "interleaved.hpp"
#include "kernels.hpp"
#include "pack.hpp"

namespace comd::openmp::COMD_SIMD {

template <class T>
inline constexpr int laneCount = HWY_MAX_BYTES / sizeof(T);
template <class T>
using Lanes = Pack<T, laneCount<T>>;

/// The numbers in a 16-byte block.
template <class T>
inline constexpr int blockSize = 16 / sizeof(T);

/// Whether a vector holds a whole record of four, which is then loaded and stored at once.
template <class T>
inline constexpr bool loadsQuads = sizeof(T) == 8 && laneCount<T> >= 4;

template <class T>
COMD_INLINE Lanes<T> loadLanes(const T* from) {
  return hn::LoadU(typename Lanes<T>::Tag(), from);
}
template <class T, std::size_t Count>
COMD_INLINE bool allLanes(PackMask<T, Count> mask) {
  return hn::AllTrue(hn::FixedTag<T, Count>(), mask.bits);
}
/// Bit k is lane k.
template <class T, std::size_t Count>
COMD_INLINE unsigned laneBits(PackMask<T, Count> mask) {
#if HWY_TARGET <= HWY_AVX3
  return mask.bits.raw;
#else
  static_assert(Count <= 8);
  std::array<std::uint8_t, 8> bytes;
  hn::StoreMaskBits(hn::FixedTag<T, Count>(), mask.bits, bytes.data());
  return bytes[0];
#endif
}

/// Appends the place of slot `first` + k for each bit k that is set. It writes a whole vector.
COMD_INLINE Place* appendLanes(unsigned bits, int first, Place* end) {
  const hn::FixedTag<Place, laneCount<float>> tag;
#if HWY_TARGET <= HWY_AVX3
  const Lanes<std::int32_t>::Tag wide;
  const auto lanes = hn::Iota(wide, 0) * hn::Set(wide, placesPerSlot);
  const hn::Vec<decltype(tag)> kept{
      _mm512_cvtepi32_epi16(_mm512_maskz_compress_epi32(bits, lanes.raw))};
#else
  // Highway 1.0's Compress copies its own such table to the stack at every call.
  constexpr int lanes = laneCount<float>;
  alignas(16) static constexpr auto setLanes = [] {
    std::array<std::array<Place, lanes>, 1 << lanes> table{};
    for (int set = 0; set < 1 << lanes; ++set) {
      for (int lane = 0, count = 0; lane < lanes; ++lane) {
        if ((set >> lane & 1) != 0) table[set][count++] = lane * placesPerSlot;
      }
    }
    return table;
  }();
  const auto kept = hn::Load(tag, setLanes[bits].data());
#endif
  hn::StoreU(kept + hn::Set(tag, first * placesPerSlot), tag, end);
  return end + __builtin_popcount(bits);
}

/// Transposes within each block: 2 × 2 doubles or 4 × 4 floats.
template <class T>
COMD_INLINE void transposeBlocks(Lanes<T>* rows) {
  const typename Lanes<T>::Tag tag;
  const auto interleave = [&](int a, int b) {
    const Lanes<T> low = hn::InterleaveLower(tag, rows[a].v, rows[b].v);
    rows[b] = hn::InterleaveUpper(tag, rows[a].v, rows[b].v);
    rows[a] = low;
  };
  if constexpr (blockSize<T> == 4) {
    interleave(0, 2);
    interleave(1, 3);
    interleave(2, 3);
  }
  interleave(0, 1);
}

/// Swaps between the lanes' records of four 8-byte numbers and their fields, in either direction.
/// Part k of rows[r] is the record of lane 4k + r.
template <class T>
COMD_INLINE void transposeQuads(std::array<Lanes<T>, 4>& rows) {
  transposeBlocks<T>(&rows[0]);
  transposeBlocks<T>(&rows[2]);
#pragma GCC unroll 2
  for (int row = 0; row < 2; ++row) {
    const auto a = rows[row].v, b = rows[row + 2].v;
    const typename Lanes<T>::Tag tag;
#if HWY_TARGET <= HWY_AVX3
    const auto pick = [&](__m512i lanes) {
      const Lanes<std::uint64_t>::Tag words;
      return hn::BitCast(tag, hn::Vec<decltype(words)>{_mm512_permutex2var_epi64(
                                  hn::BitCast(words, a).raw, lanes, hn::BitCast(words, b).raw)});
    };
    rows[row] = pick(_mm512_setr_epi64(0, 1, 8, 9, 4, 5, 12, 13));
    rows[row + 2] = pick(_mm512_setr_epi64(2, 3, 10, 11, 6, 7, 14, 15));
#else
    rows[row] = hn::ConcatLowerLower(tag, b, a);
    rows[row + 2] = hn::ConcatUpperUpper(tag, b, a);
#endif
  }
}

/// A vector whose part k, of so many bytes, comes from `address(k)`.
template <int Bytes = 16, class Tag, class Address>
COMD_INLINE hn::Vec<Tag> loadParts(Tag tag, const Address& address, int first = 0) {
  constexpr int parts = sizeof(hn::Vec<Tag>) / Bytes;
  if constexpr (parts == 1) {
    return hn::LoadU(tag, address(first));
  } else {
    return hn::Combine(tag, loadParts<Bytes>(hn::Half<Tag>(), address, first + parts / 2),
                       loadParts<Bytes>(hn::Half<Tag>(), address, first));
  }
}

/// Adds part k of `vector` to the numbers at `address(k)`, one part after another.
template <int Bytes = 16, class Tag, class Address>
COMD_INLINE void addParts(Tag tag, hn::Vec<Tag> vector, const Address& address, int first = 0) {
  constexpr int parts = sizeof(hn::Vec<Tag>) / Bytes;
  if constexpr (parts == 1) {
    auto* const numbers = address(first);
    hn::StoreU(hn::LoadU(tag, numbers) + vector, tag, numbers);
  } else {
    const hn::Half<Tag> half;
    addParts<Bytes>(half, hn::LowerHalf(half, vector), address, first);
    addParts<Bytes>(half, hn::UpperHalf(half, vector), address, first + parts / 2);
  }
}

/// The first `Count` numbers of `record(lane)`, for every lane. It reads whole blocks.
template <int Count, class T, class Record>
COMD_INLINE std::array<Lanes<T>, Count> gatherRecords(const Record& record) {
  constexpr int size = blockSize<T>;
  std::array<Lanes<T>, Count> fields;
  if constexpr (Count > 2 && loadsQuads<T>) {
    std::array<Lanes<T>, 4> rows;
#pragma GCC unroll 4
    for (int row = 0; row < 4; ++row) {
      rows[row] =
          loadParts<32>(typename Lanes<T>::Tag(), [&](int part) { return record(4 * part + row); });
    }
    transposeQuads<T>(rows);
#pragma GCC unroll 4
    for (int k = 0; k < Count; ++k) fields[k] = rows[k];
    return fields;
  }
#pragma GCC unroll 4
  for (int first = 0; first < Count; first += size) {
    std::array<Lanes<T>, size> rows;
#pragma GCC unroll 4
    for (int row = 0; row < size; ++row) {
      rows[row] = loadParts(typename Lanes<T>::Tag(),
                            [&](int block) { return record(block * size + row) + first; });
    }
    transposeBlocks<T>(rows.data());
#pragma GCC unroll 4
    for (int k = 0; k < size; ++k) {
      if (first + k < Count) fields[first + k] = rows[k];
    }
  }
  return fields;
}

/// As in physics/tables.hpp, for every lane.
template <int Count, int Width = Count, class T, std::size_t LaneCount>
COMD_INLINE std::array<Lanes<T>, Count> lookUp(const T* numbers,
                                               Pack<std::int32_t, LaneCount> cells) {
  const auto each = bitCast<std::array<std::uint32_t, LaneCount>>(cells);
  return gatherRecords<Count, T>(
      [&](int lane) { return numbers + std::size_t{each[lane]} * Width; });
}

/// Calls `use(first, rows)` for each block of the lanes' records: block k of rows[r] holds the
/// fields from `first` on of lane k·blockSize + r.
template <class T, std::size_t Count, class Use>
COMD_INLINE void forEachRecordBlock(const std::array<Lanes<T>, Count>& fields, const Use& use) {
#pragma GCC unroll 4
  for (std::size_t first = 0; first < Count; first += blockSize<T>) {
    std::array<Lanes<T>, blockSize<T>> rows;
#pragma GCC unroll 4
    for (std::size_t k = 0; k < rows.size(); ++k) {
      rows[k] = first + k < Count ? fields[first + k] : Lanes<T>(0);
    }
    transposeBlocks<T>(rows.data());
    use(first, rows);
  }
}

/// Adds each lane's fields to `record(lane)`, which is padded to whole blocks. Records may repeat.
template <class T, std::size_t Count, class Record>
COMD_INLINE void addToRecords(const std::array<Lanes<T>, Count>& fields, const Record& record) {
  if constexpr (loadsQuads<T> && (Count == 3 || Count == 4)) {
    std::array<Lanes<T>, 4> rows{fields[0], fields[1], fields[2],
                                 Count == 4 ? fields[Count - 1] : Lanes<T>(0)};
    transposeQuads<T>(rows);
#pragma GCC unroll 4
    for (int row = 0; row < 4; ++row) {
      addParts<32>(typename Lanes<T>::Tag(), rows[row].v,
                   [&](int part) { return record(4 * part + row); });
    }
    return;
  }
  forEachRecordBlock<T>(fields, [&](std::size_t first, const auto& rows) {
#pragma GCC unroll 4
    for (int row = 0; row < blockSize<T>; ++row) {
      addParts(typename Lanes<T>::Tag(), rows[row].v,
               [&](int block) { return record(block * blockSize<T> + row) + first; });
    }
  });
}

template <class Tag>
COMD_INLINE auto sumOfBlocks(Tag /*tag*/, hn::Vec<Tag> vector) {
  if constexpr (sizeof(vector) == 16) {
    return vector;
  } else {
    const hn::Half<Tag> half;
    return sumOfBlocks(half, hn::LowerHalf(half, vector) + hn::UpperHalf(half, vector));
  }
}

/// Adds all lanes' fields to one record.
template <class T, std::size_t Count>
COMD_INLINE void addAllToRecord(const std::array<Lanes<T>, Count>& fields, T* record) {
  forEachRecordBlock<T>(fields, [&](std::size_t first, const auto& rows) {
    Lanes<T> sum = rows[0] + rows[1];
    if constexpr (blockSize<T> == 4) sum = sum + (rows[2] + rows[3]);
    addParts(hn::Full128<T>(), sumOfBlocks(typename Lanes<T>::Tag(), sum.v),
             [&](int /*block*/) { return record + first; });
  });
}

}  // namespace comd::openmp::COMD_SIMD
