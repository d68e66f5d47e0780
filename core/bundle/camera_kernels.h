#pragma once

#include "core/bundle/point_kernels.h"

// The kernels that run camera by camera. point_kernels.h explains J and Q.
namespace maquette::bundle {

/// For each segment, its share of the camera's diagonal block of the reduced matrix, of the reduced gradient
/// and of the unreduced diagonal, laid out as `BlockShape` says.
template <class T>
struct SumSegments {
    Linearisation<T> at;
    BlockShape shape;
    Span<double> segmentSums;
    Span<T> couplings;  ///< Qᵀ·J, three rows for each observation. Empty unless the solver is direct.

    /// The numbers that `stage` writes: J's two rows, those of (I - Q·Qᵀ)·J, and the reduced residual.
    MAQUETTE_HD int stagedCount() const { return 4 * shape.stride + 2; }

    /// Writes them `pitch` apart, and the observation's coupling.
    template <class Out>
    MAQUETTE_HD void stage(const Camera<T>& camera, Sighting sighting, Out* out, int pitch) const {
        const PointFactor<T> factor = at.factors[sighting.point];
        const Derivatives<T> d = differentiate(camera, factor.position, at.scales[sighting.observation]);
        const Rows2x3<T> q{factor.forward(d.byPoint.x), factor.forward(d.byPoint.y)};
        const T xx = 1 - dot(q.x, q.x), xy = -dot(q.x, q.y), yy = 1 - dot(q.y, q.y);
        const int stride = shape.stride, row = stride * pitch;
        const Vec2<T> residual = at.residuals[sighting.observation] - q.times(factor.gradient);
        out[4 * row] = residual.x;
        out[4 * row + pitch] = residual.y;

        T* const coupling =
            couplings.empty() ? nullptr : &couplings[std::size_t(sighting.observation) * 3 * stride];
        int column = 0;
        const auto append = [&](Vec2<T> j) {
            Out* const target = out + column * pitch;
            target[0] = j.x;
            target[row] = j.y;
            target[2 * row] = xx * j.x + xy * j.y;
            target[3 * row] = xy * j.x + yy * j.y;
            if (coupling != nullptr) {
                const Vec3<T> z = q.transposedTimes(j);
                coupling[column] = z.x;
                coupling[stride + column] = z.y;
                coupling[2 * stride + column] = z.z;
            }
            ++column;
        };
        MAQUETTE_UNROLL_SLOTS
        for (int slot = 0; slot < kSlots; ++slot)
            if (camera.isFree(slot)) append(d.bySlot[slot]);
        while (column < stride) append({});
    }

    void runOnCpu() const;
};

/// Finds the block of two cameras that see a common point. A row's blocks are consecutive.
struct PairIndex {
    /// For 32 cameras of a row, which have a block, and the first of those blocks.
    struct alignas(8) Word {
        unsigned bits = 0;
        int first = 0;
    };
    Span<const Word> words;
    int wordsPerRow = 0;
    Span<const int> rowStart;  ///< With one more entry than there are cameras.

    MAQUETTE_HD bool hasRow(int camera) const { return rowStart[camera + 1] > rowStart[camera]; }
    /// -1 where there is no block. Requires `camera >= other`.
    MAQUETTE_HD int operator()(int camera, int other) const {
        const Word word = words[std::size_t(camera) * wordsPerRow + unsigned(other) / 32];
        const unsigned bit = 1U << unsigned(other) % 32;
#ifdef __CUDA_ARCH__
        const int before = __popc(word.bits & (bit - 1));
#else
        const int before = __builtin_popcount(word.bits & (bit - 1));
#endif
        return (word.bits & bit) != 0 ? word.first + before : -1;
    }
};

/// Sets each block to the sum of Jaᵀ·Qa·Qbᵀ·Jb over the observations b before a in one track.
template <class T>
struct MultiplyPairs {
    TrackView tracks;
    Span<const T> couplings;
    Span<const double> cameraSums;
    BlockShape shape;
    PairIndex index;
    Span<const Vec2i> pairs;  ///< The cameras of each block.
    Span<double> blocks;

    void runOnCpu() const;
};

/// The second half of a product with the reduced matrix: each segment's share, by slot.
template <class T>
struct ProjectResponses {
    Linearisation<T> at;
    Span<const PointResponse<T>> responses;
    Span<SlotValues<double>> products;

    MAQUETTE_HD void add(const Frame<T>& frame, Sighting sighting, SlotValues<T>& sum) const {
        const PointResponse<T> response = responses[sighting.point];
        const Derivatives<T> d =
            differentiate(frame.camera, response.position, at.scales[sighting.observation]);
        const Vec2<T> shift = d.times(frame.step) - d.byPoint.times(response.step);
        MAQUETTE_UNROLL_SLOTS
        for (int slot = 0; slot < kSlots; ++slot) sum[slot] += dot(d.bySlot[slot], shift);
    }

    void operator()(int index) const {
        const Segment segment = at.tracks.segments[index];
        SlotValues<T> sum;
        for (int i = segment.begin; i < segment.end; ++i)
            add(at.frames[segment.camera], at.tracks.byCamera[i], sum);
        for (int slot = 0; slot < kSlots; ++slot) products[index][slot] = sum[slot];
    }
};

}  // namespace maquette::bundle
