#pragma once

#include "core/base/atomic.h"
#include "core/bundle/tracks.h"

namespace maquette::bundle {

struct TrackCounts {
    int firstBad = 0;
    int dropped = 0;
    int seenOnce = 0;
    int firstSeenOnce = 0;
};

/// Gives each observation the key (point, camera), or one past all others if it is left out.
struct KeyObservations {
    Span<const BundleObservation> observations;
    Span<const Camera<double>> cameras;
    Span<const Vec3d> points;
    int cameraBits;
    bool dropBehind;
    Span<std::uint64_t> keys;
    Span<std::uint32_t> order;
    Span<TrackCounts> counts;

    MAQUETTE_HD void operator()(int i) const {
        const BundleObservation& o = observations[i];
        bool sound = unsigned(o.camera) < cameras.size && unsigned(o.point) < points.size && o.weight >= 0;
        bool used = false;
        if (sound) {
            const Lensd& lens = cameras[o.camera].lens;
            const Vec3d local = cameras[o.camera].fromWorld(points[o.point]);
            sound = std::isfinite(squaredNorm(local) + squaredNorm(o.pixel) + o.weight);
            const bool projects =
                lens.isWide() ? lens.faces(local) : square(local.z) > 1e-24 * squaredNorm(local);
            used = o.weight > 0 && projects && (lens.faces(local) || !dropBehind);
        }
        if (!sound) fetchMin(counts[0].firstBad, i);
        if (!used) fetchAdd(counts[0].dropped, 1);
        keys[i] =
            used ? std::uint64_t(o.point) << cameraBits | unsigned(o.camera) : points.size << cameraBits;
        order[i] = i;
    }
};

/// Lays the observations out in their sorted order, and keys them anew by camera.
struct GatherObservations {
    Span<const BundleObservation> observations;
    Span<const std::uint32_t> original;
    Span<int> cameraOf;
    Span<int> pointOf;
    Span<Vec2d> pixels;
    Span<float> weights;
    Span<std::uint64_t> keys;  ///< The observation in the high half, the camera in the low.

    MAQUETTE_HD void operator()(int i) const {
        const BundleObservation& o = observations[original[i]];
        cameraOf[i] = o.camera;
        pointOf[i] = o.point;
        pixels[i] = o.pixel;
        weights[i] = o.weight;
        keys[i] = std::uint64_t(i) << 32 | unsigned(o.camera);
    }
};

/// The first of `count` rising values that reaches `wanted`.
template <class ValueAt>
MAQUETTE_HD int firstReaching(int count, int wanted, const ValueAt& valueAt) {
    int low = 0;
    for (int high = count; low < high;) {
        const int middle = low + (high - low) / 2;
        if (valueAt(middle) < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct FindPointStarts {
    Span<const int> pointOf;
    Span<int> pointStart;
    Span<TrackCounts> counts;

    MAQUETTE_HD void operator()(int point) const {
        const int first = firstReaching(pointOf.count(), point, [&](int i) { return pointOf[i]; });
        pointStart[point] = first;
        const auto belongs = [&](int i) { return i < pointOf.count() && pointOf[i] == point; };
        if (belongs(first) && !belongs(first + 1)) {
            fetchAdd(counts[0].seenOnce, 1);
            fetchMin(counts[0].firstSeenOnce, point);
        }
    }
};

struct FindCameraStarts {
    Span<const std::uint64_t> keys;
    Span<int> cameraStart;

    MAQUETTE_HD void operator()(int camera) const {
        cameraStart[camera] =
            firstReaching(keys.count(), camera, [&](int i) { return int(keys[i] & 0xffffffffU); });
    }
};

struct ListSightings {
    Span<const std::uint64_t> keys;
    Span<const int> pointOf;
    Span<Sighting> byCamera;

    MAQUETTE_HD void operator()(int i) const {
        const int observation = int(keys[i] >> 32);
        byCamera[i] = {observation, pointOf[observation]};
    }
};

/// Sets bit b of row a for every two cameras a >= b with two observations of one point between them, unless
/// one has nothing free.
struct MarkCovisible {
    TrackView tracks;
    Span<const Camera<double>> cameras;
    int wordsPerRow;
    Span<unsigned> bits;

    MAQUETTE_HD void operator()(int observation) const {
        if (cameras[tracks.cameraOf[observation]].freeSlots == 0) return;
        unsigned* row = &bits[std::size_t(tracks.cameraOf[observation]) * wordsPerRow];
        for (int other = tracks.pointStart[tracks.pointOf[observation]]; other < observation; ++other) {
            const int camera = tracks.cameraOf[other];
            const unsigned bit = 1U << camera % 32;
            if ((peek(row[camera / 32]) & bit) == 0 && cameras[camera].freeSlots != 0)
                fetchOr(row[camera / 32], bit);
        }
    }

    /// Nearly every bit is set already, and a stale reading only costs a needless atomic.
    static MAQUETTE_HD unsigned peek(const unsigned& word) {
#ifdef __CUDA_ARCH__
        return word;
#else
        return __atomic_load_n(&word, __ATOMIC_RELAXED);
#endif
    }
};

}  // namespace maquette::bundle
