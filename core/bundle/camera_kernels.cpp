#include "core/bundle/camera_kernels.h"

#include <array>

#include "core/base/launch.h"
#include "core/bundle/lanes.h"

namespace maquette::bundle {
namespace {

/// Observations staged at a time: few enough to stay in the first-level cache.
constexpr int kBatch = 32;
/// A camera's observations lie all over the arrays, so each is fetched this many turns before its own.
constexpr int kLookAhead = 6;

template <class T>
void prefetch(const T* first, std::size_t count = 1) {
    constexpr std::size_t kCacheLine = 64;
    for (std::size_t byte = 0; byte < count * sizeof(T); byte += kCacheLine)
        __builtin_prefetch(reinterpret_cast<const char*>(first) + byte);
}

Sighting sightingAhead(const TrackView& tracks, int index, int turns = kLookAhead) {
    return tracks.byCamera[minOf(index + turns, tracks.byCamera.count() - 1)];
}

/// Calls `body` with the number of registers that a row of a block fills, as a constant.
template <class Body>
void withRegisters(BlockShape shape, const Body& body) {
    if (shape.stride == 8)
        body(std::integral_constant<int, 2>());
    else if (shape.stride == 12)
        body(std::integral_constant<int, 3>());
    else
        body(std::integral_constant<int, 4>());
}

/// Adds `term(observation's numbers, offset)` over a batch to one row of the sums.
template <int Registers, class Term>
void addRow(const double* staged, int count, double* row, const Term& term) {
    constexpr int kPitch = 4 * Registers * kLanes + 2;
    Lanes sum[Registers] = {};
    for (const double* rows = staged; rows < staged + count * kPitch; rows += kPitch) {
#pragma GCC unroll 4
        for (int r = 0; r < Registers; ++r) sum[r] += term(rows, r * kLanes);
    }
#pragma GCC unroll 4
    for (int r = 0; r < Registers; ++r) storeLanes(row + r * kLanes, loadLanes(row + r * kLanes) + sum[r]);
}

template <int Registers>
void addStaged(const double* staged, int count, BlockShape shape, double* sums) {
    constexpr int kStride = Registers * kLanes;
    for (int i = 0; i < shape.width; ++i)
        addRow<Registers>(staged, count, sums + i * kStride, [i](const double* rows, int j) {
            return rows[i] * loadLanes(rows + 2 * kStride + j) +
                   rows[kStride + i] * loadLanes(rows + 3 * kStride + j);
        });
    addRow<Registers>(staged, count, sums + shape.gradientAt(), [](const double* rows, int j) {
        return rows[4 * kStride] * loadLanes(rows + j) +
               rows[4 * kStride + 1] * loadLanes(rows + kStride + j);
    });
    addRow<Registers>(staged, count, sums + shape.diagonalAt(), [](const double* rows, int j) {
        const Lanes x = loadLanes(rows + j), y = loadLanes(rows + kStride + j);
        return x * x + y * y;
    });
}

template <class T>
void sumSegment(const SumSegments<T> kernel, int index) {
    const Segment segment = kernel.at.tracks.segments[index];
    const Camera<T> camera = kernel.at.frames[segment.camera].camera;
    double* const sums = &kernel.segmentSums[std::size_t(index) * kernel.shape.sumsSize()];
    std::fill_n(sums, kernel.shape.sumsSize(), 0.0);
    const std::size_t couplingSize = kernel.couplings.empty() ? 0 : 3 * kernel.shape.stride;
    double staged[kBatch * (4 * 16 + 2)];
    for (int first = segment.begin; first < segment.end; first += kBatch) {
        const int count = minOf(kBatch, segment.end - first);
        for (int i = 0; i < count; ++i) {
            const Sighting ahead = sightingAhead(kernel.at.tracks, first + i);
            prefetch(&kernel.at.factors[ahead.point]);
            prefetch(&kernel.at.scales[ahead.observation]);
            prefetch(&kernel.at.residuals[ahead.observation]);
            prefetch(kernel.couplings.data + ahead.observation * couplingSize, couplingSize);
            kernel.stage(camera, kernel.at.tracks.byCamera[first + i], staged + i * kernel.stagedCount(), 1);
        }
        withRegisters(kernel.shape,
                      [&](auto registers) { addStaged<registers>(staged, count, kernel.shape, sums); });
    }
}

template <int Registers, class T>
void addPair(const double* left, const T* right, int width, double* block) {
    constexpr int kStride = Registers * kLanes;
    Lanes x[Registers], y[Registers], z[Registers];
#pragma GCC unroll 4
    for (int r = 0; r < Registers; ++r) {
        x[r] = loadLanes(right + r * kLanes);
        y[r] = loadLanes(right + kStride + r * kLanes);
        z[r] = loadLanes(right + 2 * kStride + r * kLanes);
    }
    for (int i = 0; i < width; ++i, block += kStride) {
        const double a = left[i], b = left[kStride + i], c = left[2 * kStride + i];
#pragma GCC unroll 4
        for (int r = 0; r < Registers; ++r)
            storeLanes(block + r * kLanes, loadLanes(block + r * kLanes) + a * x[r] + b * y[r] + c * z[r]);
    }
}

/// One thread owns a camera's row of blocks, so the sums need no locks and have a fixed order.
template <int Registers, class T>
void multiplyRow(const MultiplyPairs<T> kernel, int camera) {
    constexpr std::size_t kCoupling = 3 * Registers * kLanes;
    const TrackView& tracks = kernel.tracks;
    const int firstSegment = tracks.cameraSegments[camera], endSegment = tracks.cameraSegments[camera + 1];
    if (!kernel.index.hasRow(camera)) return;
    const auto blockAt = [&](int block) {
        return kernel.blocks.data + std::size_t(block) * kernel.shape.size();
    };
    std::fill(blockAt(kernel.index.rowStart[camera]), blockAt(kernel.index.rowStart[camera + 1]), 0.0);
    for (int i = tracks.segments[firstSegment].begin; i < tracks.segments[endSegment - 1].end; ++i) {
        const Sighting own = tracks.byCamera[i];
        prefetch(&tracks.pointStart[sightingAhead(tracks, i).point]);
        const Sighting ahead = sightingAhead(tracks, i, 2);
        const int aheadStart = tracks.pointStart[ahead.point];
        prefetch(&tracks.cameraOf[aheadStart]);
        prefetch(&kernel.couplings[aheadStart * kCoupling], (ahead.observation - aheadStart + 1) * kCoupling);
        std::array<double, kCoupling> left{};
        std::copy_n(&kernel.couplings[own.observation * kCoupling], kCoupling, left.begin());
        for (int other = tracks.pointStart[own.point]; other < own.observation; ++other)
            if (const int block = kernel.index(camera, tracks.cameraOf[other]); block >= 0)
                addPair<Registers>(left.data(), &kernel.couplings[other * kCoupling], kernel.shape.width,
                                   blockAt(block));
    }
}

}  // namespace

template <class T>
void SumSegments<T>::runOnCpu() const {
    parallelRanges(at.tracks.segments.size, 8, [&](std::size_t begin, std::size_t end) {
        vectorised([&] {
            for (std::size_t i = begin; i < end; ++i) sumSegment(*this, int(i));
        });
    });
}

template <class T>
void MultiplyPairs<T>::runOnCpu() const {
    parallelFor(tracks.cameraSegments.size - 1, [&](std::size_t camera) {
        vectorised([&] {
            withRegisters(shape, [&](auto registers) { multiplyRow<registers>(*this, int(camera)); });
        });
    });
}

template struct SumSegments<float>;
template struct SumSegments<double>;
template struct MultiplyPairs<float>;
template struct MultiplyPairs<double>;

}  // namespace maquette::bundle
