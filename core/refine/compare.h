#pragma once

#include "core/refine/options.h"
#include "core/refine/photo.h"
#include "core/refine/work_mesh.h"

namespace maquette::refine {

/// A window whose error is well above this hardly pulls on the mesh, and no window's energy exceeds it.
inline constexpr float kOutlier = 0.15f;

/// The error of a window that has this energy: 1 minus its ZNCC, where it is fully trusted.
MAQUETTE_HD float errorOf(float energy) {
    return minOf(energy / maxOf(1 - energy / kOutlier, 1e-3f), 1.0f);
}

/// What the photos say about one vertex. The sums are integers, so their order does not matter. Lengths are
/// in the vertex's pixels.
struct Verdict {
    static constexpr float kUnit = 1 << 20, kTallyUnit = 1 << 11;
    Atomic64 slope = 0;      ///< The energy's derivative along the normal; signed.
    Atomic64 stiffness = 0;  ///< Its second derivative, after Gauss and Newton.
    Atomic64 tally = 0;      ///< The windows' weight in the high half, and their energy in the low.

    /// Takes a slope, a stiffness, a weight and an energy, from any thread.
    MAQUETTE_HD void add(const Vec4f& part) {
        const auto fixed = [](float value) {
            constexpr float kLargest = 1e14f;  // Leaves room in 64 bits for the sum; NaN fails too.
            return std::abs(value) < kLargest ? Atomic64(static_cast<long long>(value)) : 0;
        };
        fetchAdd(slope, fixed(part.x * kUnit));
        fetchAdd(stiffness, fixed(part.y * kUnit));
        if (part.z > 0)
            fetchAdd(tally, fixed(part.z * kTallyUnit + 0.5f) << 32 | fixed(part.w * kTallyUnit + 0.5f));
    }
    MAQUETTE_HD float firstDerivative() const { return float(static_cast<long long>(slope)) / kUnit; }
    MAQUETTE_HD float secondDerivative() const { return float(stiffness) / kUnit; }
    MAQUETTE_HD float weight() const { return float(unsigned(tally >> 32)) / kTallyUnit; }
    MAQUETTE_HD float energy() const { return float(unsigned(tally)) / kTallyUnit; }
};

/// A photo that is warped into another.
struct Neighbour {
    DrawnView view;
    Rigid3f ownFromReference;
    Vec3f centre;  ///< In the reference's frame.
    float weight = 1;
};

/// Warps neighbours into one photo through the mesh, and adds what it finds to the vertices' verdicts.
/// core/refine/compare_tile.h has the method.
struct ComparePhotos {
    DrawnView reference;
    Span<const Vec3f> positions;
    Span<const Vec3i> faces;
    Span<const Vec4f> faceNormals;
    float bareVariance = 0;  ///< A window with this variance, in squared grey levels, is trusted by half.

    Span<const Vec3f> vertexNormals;
    Span<const Trait> traits;
    Span<Verdict> verdicts;           ///< May be empty.
    Span<float> warped, correlation;  ///< If not empty, images of the last neighbour; set where it is seen.

    int neighbourCount = 0;
    Neighbour neighbours[kMaxRefineNeighbours];

    void add(const DrawnView& view, float weight);
    void runOnCpu() const;
};

/// For photos that have been halved `level` times.
[[nodiscard]] float bareVarianceAt(int level);

}  // namespace maquette::refine
