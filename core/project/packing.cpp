#include "core/project/packing.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/platform/memory.h"

namespace maquette {
namespace {

using Bytes = std::vector<std::uint8_t>;

/// Its planes follow, each a `PlaneHead` and a zstd frame.
struct FrameHead {
    std::uint32_t bytes = 0, planeCount = 1, packedBytes = 0;
};

struct PlaneHead {
    std::uint32_t packedBytes = 0, holdsDifferences = 0;
};

template <class Head>
bool takeHead(std::string_view& bytes, Head& head) {
    if (bytes.size() < sizeof head) return false;
    std::memcpy(&head, bytes.data(), sizeof head);
    bytes.remove_prefix(sizeof head);
    return head.packedBytes <= bytes.size();
}

/// Measurements are noisy, so repeats are rare but for long runs, and looking closely for them would take
/// most of the time. What pays is the coding of single bytes.
std::size_t compress(char* target, std::size_t capacity, const std::uint8_t* plane, std::size_t count,
                     bool isMixed) {
    constexpr int kHastyLevel = -20;
    thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                    ZSTD_freeCCtx);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, isMixed ? 1 : kHastyLevel);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_literalCompressionMode, ZSTD_ps_enable);
    const std::size_t bytes = ZSTD_compress2(context.get(), target, capacity, plane, count);
    if (ZSTD_isError(bytes) != 0) throw std::bad_alloc();  // It has room, so it fails for nothing else.
    return bytes;
}

/// Whether the differences take fewer distinct values than the bytes do, by a sample.
bool hasCloserDifferences(const std::uint8_t* plane, std::size_t count) {
    constexpr std::size_t kSamples = 2000;
    std::array<int, 256> plain{}, differing{};
    for (std::size_t i = 1; i < count; i += count / kSamples | 1) {
        ++plain[plane[i]];
        ++differing[std::uint8_t(plane[i] - plane[i - 1])];
    }
    const auto collisions = [](const auto& counts) {
        return std::inner_product(counts.begin(), counts.end(), counts.begin(), 0);
    };
    return collisions(differing) > collisions(plain);
}

void splitIntoPlanes(std::string_view elements, std::size_t planeCount, std::uint8_t* __restrict planes) {
    const std::size_t count = elements.size() / planeCount;
    std::size_t plane = 0;
    for (; plane + 4 <= planeCount; plane += 4) {
        std::uint8_t* const first = planes + plane * count;
        for (std::size_t i = 0; i < count; ++i) {
            std::uint32_t word = 0;
            std::memcpy(&word, &elements[i * planeCount + plane], sizeof word);
            first[i] = std::uint8_t(word);
            first[count + i] = std::uint8_t(word >> 8);
            first[2 * count + i] = std::uint8_t(word >> 16);
            first[3 * count + i] = std::uint8_t(word >> 24);
        }
    }
    for (; plane < planeCount; ++plane)
        for (std::size_t i = 0; i < count; ++i) planes[plane * count + i] = elements[i * planeCount + plane];
}

void differ(const std::uint8_t* plane, std::size_t count, std::uint8_t* __restrict differences) {
    differences[0] = plane[0];
    for (std::size_t i = 1; i < count; ++i) differences[i] = std::uint8_t(plane[i] - plane[i - 1]);
}

bool unpackFrame(const FrameHead& frame, std::string_view packed, char* elements) {
    thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                    ZSTD_freeDCtx);
    const std::size_t planeCount = frame.planeCount;
    Bytes plane(frame.bytes / planeCount);
    for (std::size_t number = 0; number < planeCount; ++number) {
        PlaneHead head;
        if (!takeHead(packed, head) || ZSTD_decompressDCtx(context.get(), plane.data(), plane.size(),
                                                           packed.data(), head.packedBytes) != plane.size())
            return false;
        packed.remove_prefix(head.packedBytes);
        const std::uint8_t carried = head.holdsDifferences != 0 ? 0xff : 0;
        char* target = elements + number;
        std::uint8_t value = 0;
        for (const std::uint8_t byte : plane) {
            *target = char(value = std::uint8_t((value & carried) + byte));
            target += planeCount;
        }
    }
    return true;
}

}  // namespace

std::string packFrame(std::string_view elements, std::size_t elementBytes) {
    constexpr std::size_t kShortestPlane = 256;  // A table of codes costs about as much.
    require(!elements.empty() && elements.size() <= kFrameBytes && elements.size() % elementBytes == 0,
            "a frame holds whole elements");
    const std::size_t planeCount = elements.size() < kShortestPlane * elementBytes ? 1 : elementBytes;
    const std::size_t count = elements.size() / planeCount;
    // Kept, since fresh memory costs as much as the packing.
    thread_local Bytes planes, differences;
    thread_local std::string packed;
    planes.resize(kFrameBytes);
    differences.resize(kFrameBytes);
    packed.resize(std::max(packed.size(),
                           sizeof(FrameHead) + planeCount * (sizeof(PlaneHead) + ZSTD_compressBound(count))));
    splitIntoPlanes(elements, planeCount, planes.data());
    std::size_t end = sizeof(FrameHead);
    for (std::size_t number = 0; number < planeCount; ++number) {
        const std::uint8_t* plane = &planes[number * count];
        PlaneHead head{.holdsDifferences = hasCloserDifferences(plane, count) ? 1u : 0u};
        if (head.holdsDifferences != 0)
            differ(std::exchange(plane, differences.data()), count, differences.data());
        const std::size_t start = end + sizeof head;
        head.packedBytes =
            std::uint32_t(compress(&packed[start], packed.size() - start, plane, count, planeCount == 1));
        std::memcpy(&packed[end], &head, sizeof head);
        end = start + head.packedBytes;
    }
    const FrameHead frame{std::uint32_t(elements.size()), std::uint32_t(planeCount),
                          std::uint32_t(end - sizeof(FrameHead))};
    std::memcpy(packed.data(), &frame, sizeof frame);
    return packed.substr(0, end);
}

std::optional<std::string> unpackFrames(std::string_view frames) {
    struct Frame {
        FrameHead head;
        std::string_view packed;
        std::size_t start = 0;
    };
    std::vector<Frame> found;
    std::size_t total = 0;
    for (FrameHead head; !frames.empty(); total += head.bytes) {
        if (!takeHead(frames, head) || head.bytes > kFrameBytes || head.planeCount == 0 ||
            head.bytes % head.planeCount != 0)
            return {};
        found.push_back({head, frames.substr(0, head.packedBytes), total});
        frames.remove_prefix(head.packedBytes);
    }
    // A stranger's small file may claim any size.
    constexpr std::size_t kHarmlessBytes = 256 * kFrameBytes;
    if (total > kHarmlessBytes && total > freeMemoryBytes()) throw std::bad_alloc();
    std::string bytes(total, '\0');
    std::atomic<bool> isSound = true;
    parallelFor(found.size(), [&](std::size_t i) {
        if (!unpackFrame(found[i].head, found[i].packed, &bytes[found[i].start])) isSound = false;
    });
    return isSound ? std::optional(std::move(bytes)) : std::nullopt;
}

}  // namespace maquette
