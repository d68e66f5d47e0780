// Bit-sliced search. A block of 256 targets is turned on its side, so that one vector holds one bit of
// each. Adding up the vectors that a query's set bits name, with carry-save adders, counts the bits that it
// shares with all 256 at five operations for each set bit. Only the few targets whose count could beat the
// query's second best are then measured one by one. With AVX-512 a block is twice as large, and an adder
// takes two operations.
#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/base/launch.h"
#include "core/matching/nearest.h"

namespace maquette {
namespace {

/// One bit for each target of a block.
using NarrowPlane = std::uint64_t __attribute__((vector_size(32)));
using BroadPlane = std::uint64_t __attribute__((vector_size(64)));
using Offsets = std::uint16_t __attribute__((vector_size(16)));

template <class Plane>
constexpr int kParts = sizeof(Plane) / sizeof(std::uint64_t);
constexpr int kAddends = 16;           ///< Planes that one tree of adders takes.
constexpr int kQueriesPerTask = 1024;  ///< Their lists of set bits stay in the second-level cache.
constexpr int kFewQueries = 12;        ///< Below this, turning the targets costs more than it saves.
constexpr int kOffsetUnit = 8;         ///< In bytes: the largest factor that an x86 address can apply.

/// For each value of a byte, the numbers of its set bits.
constexpr auto kBitsOfByte = [] {
    std::array<std::array<std::uint16_t, 8>, 256> table{};
    for (int byte = 0; byte < 256; ++byte)
        for (int bit = 0, count = 0; bit < 8; ++bit)
            if ((byte >> bit & 1) != 0) table[byte][count++] = std::uint16_t(bit);
    return table;
}();

/// A bit for each part of the plane that is not zero.
unsigned filledParts(const NarrowPlane& plane) {
    return unsigned{plane[0] != 0} | unsigned{plane[1] != 0} << 1 | unsigned{plane[2] != 0} << 2 |
           unsigned{plane[3] != 0} << 3;
}

bool any(const NarrowPlane& plane) {
    return (plane[0] | plane[1] | plane[2] | plane[3]) != 0;
}

/// Adds two planes to a digit, and leaves the carry in the first.
void addTwo(NarrowPlane& a, const NarrowPlane& b, NarrowPlane& digit) {
    const NarrowPlane odd = a ^ b;
    a = (a & b) | (odd & digit);
    digit ^= odd;
}

#if defined(__x86_64__)
#define MAQUETTE_AVX512 __attribute__((target("avx512f,avx512vl,avx2,fma,popcnt,bmi2"), flatten))

MAQUETTE_AVX512 unsigned filledParts(const BroadPlane& plane) {
    return _mm512_test_epi64_mask(__m512i(plane), __m512i(plane));
}

bool any(const BroadPlane& plane) {
    return filledParts(plane) != 0;
}

MAQUETTE_AVX512 void addTwo(BroadPlane& a, const BroadPlane& b, BroadPlane& digit) {
    // Truth tables. The second gives the carry from the two planes and the new digit.
    constexpr int kOdd = 0x96, kCarry = 0xd4;
    digit = BroadPlane(_mm512_ternarylogic_epi64(__m512i(digit), __m512i(a), __m512i(b), kOdd));
    a = BroadPlane(_mm512_ternarylogic_epi64(__m512i(a), __m512i(b), __m512i(digit), kCarry));
}
#endif

template <class Plane>
int countOf(const Plane& plane) {
    int count = 0;
#pragma GCC unroll 8
    for (int part = 0; part < kParts<Plane>; ++part) count += std::popcount(plane[part]);
    return count;
}

std::uint64_t wordOf(const std::uint32_t* descriptor, int index) {
    std::uint64_t word = 0;
    std::memcpy(&word, descriptor + 2 * index, sizeof word);
    return word;
}

/// Transposes matrices of 64 × 64 bits, one in each part.
template <class Plane>
void transpose(Plane* rows) {
    std::uint64_t mask = 0xffffffffU;
    for (int half = 32; half > 0; half /= 2, mask ^= mask << half) {
        for (int row = 0; row < 64; row = (row + half + 1) & ~half) {
            const Plane swapped = ((rows[row] >> half) ^ rows[row + half]) & mask;
            rows[row] ^= swapped << half;
            rows[row + half] ^= swapped;
        }
    }
}

/// A number for each target of a block, lowest digit first.
template <class Plane, int Digits>
struct SlicedCounts {
    Plane digits[Digits];

    /// Adds 2^(Digit + 1) planes into the digits up to `Digit`, and returns the carry.
    template <int Digit>
    Plane addTree(const char* planes, const std::uint16_t* offsets) {
        Plane a, b;
        if constexpr (Digit == 0) {
            a = *reinterpret_cast<const Plane*>(planes + std::size_t{offsets[0]} * kOffsetUnit);
            b = *reinterpret_cast<const Plane*>(planes + std::size_t{offsets[1]} * kOffsetUnit);
        } else {
            a = addTree<Digit - 1>(planes, offsets);
            b = addTree<Digit - 1>(planes, offsets + (1 << Digit));
        }
        addTwo(a, b, digits[Digit]);
        return a;
    }

    /// Adds `kAddends` planes.
    void add(const Plane* planes, const std::uint16_t* offsets) {
        Plane carry = addTree<3>(reinterpret_cast<const char*>(planes), offsets);
#pragma GCC unroll 8
        for (int digit = 4; digit < Digits; ++digit) {
            const Plane next = carry & digits[digit];
            digits[digit] ^= carry;
            carry = next;
        }
    }

    [[nodiscard]] Plane atLeast(int bound) const {
        static constexpr std::uint64_t kWhereClear[2] = {~std::uint64_t{0}, 0};
        Plane result = ~Plane{};
#pragma GCC unroll 12
        for (int digit = 0; digit < Digits; ++digit)
            result = (result & digits[digit]) | ((result | digits[digit]) & kWhereClear[bound >> digit & 1]);
        return result;
    }

    [[nodiscard]] Plane largestAmong(Plane lanes) const {
#pragma GCC unroll 12
        for (int digit = Digits - 1; digit >= 0; --digit) {
            const Plane set = lanes & digits[digit];
            lanes &= digits[digit] | (std::uint64_t{any(set)} - 1);
        }
        return lanes;
    }
};

/// Searches for a range of queries. With q and t the numbers of set bits and s the number shared, the
/// distance is q + t - 2s. A count starts at (bits - t) / 2, rounded up, so that q + bits - 2 · count is the
/// distance or one less.
template <class Plane, int Words>
class SlicedSearch {
public:
    SlicedSearch(const Search& search, int begin, int end) : search_(search), begin_(begin) {
        findCommonBits(end - begin);
        offsets_.reserve(std::size_t(end - begin) * kBits / 2);
        for (int i = begin; i < end; ++i) listSetBits(search.query(i, Words));
    }

    void run() {
        for (int first = 0; first < search_.targetCount; first += kBlockTargets) {
            loadBlock(first);
            const std::uint16_t* offsets = offsets_.data();
            for (int i = 0; i < int(setBits_.size()); ++i) {
                Counts counts = start_;
                for (int added = 0; added < setBits_[i]; added += kAddends, offsets += kAddends)
                    counts.add(planes_, offsets);
                measureContenders(counts, i, first);
            }
        }
    }

private:
    static constexpr int kBits = Words * 32, kLongWords = Words / 2;
    static constexpr int kBlockTargets = 64 * kParts<Plane>, kPlaneOffset = sizeof(Plane) / kOffsetUnit;
    using Counts = SlicedCounts<Plane, std::bit_width(unsigned{kBits})>;

    /// Flipping a bit in every descriptor changes no distance, and flipping those that are mostly set
    /// leaves fewer planes to add.
    void findCommonBits(int queryCount) {
        constexpr int kVoters = 31;
        for (int word = 0; word < kLongWords; ++word) {
            std::uint64_t votes[5] = {};
            for (int voter = 0; voter < kVoters; ++voter) {
                std::uint64_t carry =
                    wordOf(search_.query(begin_ + voter * queryCount / kVoters, Words), word);
                for (std::uint64_t& digit : votes) carry &= std::exchange(digit, digit ^ carry);
            }
            common_[word] = votes[4];
        }
    }

    void listSetBits(const std::uint32_t* query) {
        std::uint16_t list[kBits + kAddends];
        int count = 0;
        for (int byte = 0; byte < kBits / 8; ++byte) {
            const auto bits = std::uint8_t((wordOf(query, byte / 8) ^ common_[byte / 8]) >> (byte % 8 * 8));
            Offsets found;
            std::memcpy(&found, kBitsOfByte[bits].data(), sizeof found);
            found = (found + std::uint16_t(byte * 8)) * std::uint16_t{kPlaneOffset};
            std::memcpy(list + count, &found, sizeof found);
            count += std::popcount(bits);
        }
        std::fill_n(list + count, kAddends, kBits * kPlaneOffset);
        offsets_.insert(offsets_.end(), list, list + ceilDiv(count, kAddends) * kAddends);
        setBits_.push_back(count);
    }

    void loadBlock(int first) {
        Plane starts[64];
        for (int i = 0; i < kBlockTargets; ++i) {
            const bool present = first + i < search_.targetCount;
            const std::uint32_t* target = search_.target(present ? first + i : first, Words);
            int clearBits = kBits;
            for (int word = 0; word < kLongWords; ++word) {
                const std::uint64_t bits = wordOf(target, word) ^ common_[word];
                planes_[word * 64 + i % 64][i / 64] = bits;
                clearBits -= std::popcount(bits);
            }
            starts[i % 64][i / 64] = std::uint64_t(ceilDiv(clearBits, 2)) | std::uint64_t{present} << 63;
        }
        for (int word = 0; word < kLongWords; ++word) transpose(planes_ + word * 64);
        transpose(starts);
        std::copy_n(starts, std::size(start_.digits), start_.digits);
        present_ = starts[63];
    }

    void measureContenders(const Counts& counts, int i, int firstTarget) const {
        constexpr int kFewContenders = 6;
        BestTwo& result = search_.results[begin_ + i];
        for (Plane left = present_;;) {
            const int bound = std::max(0, (setBits_[i] + kBits - result.second.distance + 1) / 2);
            Plane lanes = counts.atLeast(bound) & left;
            if (!any(lanes)) return;
            // Taking the most promising ones first tightens the bound for the rest.
            const bool few = countOf(lanes) <= kFewContenders;
            if (!few) lanes = counts.largestAmong(lanes);
            left &= ~lanes;
            const std::uint32_t* query = search_.query(begin_ + i, Words);
            for (unsigned parts = filledParts(lanes); parts != 0; parts &= parts - 1) {
                const int part = std::countr_zero(parts);
                for (std::uint64_t bits = lanes[part]; bits != 0; bits &= bits - 1) {
                    const int index = firstTarget + part * 64 + std::countr_zero(bits);
                    result.offer({index, hammingDistance(query, search_.target(index, Words), Words)});
                }
            }
            if (few) return;
        }
    }

    alignas(sizeof(Plane)) Plane planes_[kBits + 1] = {};  ///< The last stays zero: it pads the lists.
    alignas(sizeof(Plane)) Counts start_ = {};
    alignas(sizeof(Plane)) Plane present_ = {};
    std::uint64_t common_[kLongWords] = {};
    Search search_;
    int begin_;
    std::vector<std::uint16_t> offsets_;
    std::vector<int> setBits_;
};

#if defined(__x86_64__)
template <int Words>
MAQUETTE_AVX512 void searchBroadly(const Search& search, int begin, int end) {
    SlicedSearch<BroadPlane, Words>(search, begin, end).run();
}
#endif

template <int Words>
void searchBySlices(const Search& search, int begin, int end) {
    std::fill(search.results + begin, search.results + end, BestTwo{});
#if defined(__x86_64__)
    // Longer descriptors' broad planes would not fit the first-level cache, and few targets leave them empty.
    constexpr int kMostBroadWords = 16, kFewestBroadTargets = 1024;
    if constexpr (Words <= kMostBroadWords)
        if (search.targetCount >= kFewestBroadTargets && __builtin_cpu_supports("avx512vl"))
            return searchBroadly<Words>(search, begin, end);
#endif
    detail::callWithAvx2([&] { SlicedSearch<NarrowPlane, Words>(search, begin, end).run(); });
}

template <int Words>
void searchByPopcount(const Search& search, int begin, int end) {
    for (int i = begin; i < end; ++i) {
        const std::uint32_t* query = search.query(i, Words);
        BestTwo result;
        for (int index = 0; index < search.targetCount; ++index)
            result.offer({index, hammingDistance(query, search.target(index, Words), Words)});
        search.results[i] = result;
    }
}

}  // namespace

void FindNearest::runOnCpu() const {
    const std::size_t parts = ceilDiv(maxQueryCount, kQueriesPerTask);
    withWordCount(descriptorBits, [&](auto words) {
        constexpr int kWords = decltype(words)::value;
        parallelFor(searches.size * parts, [&](std::size_t task) {
            const Search& search = searches[task / parts];
            const int begin = int(task % parts) * kQueriesPerTask;
            const int end = std::min(begin + kQueriesPerTask, search.queryCount);
            if (path == HammingPath::Popcount || end - begin < kFewQueries || !cpuHasAvx2())
                return vectorised([&] { searchByPopcount<kWords>(search, begin, end); });
            searchBySlices<kWords>(search, begin, end);
        });
    });
}

}  // namespace maquette
