#pragma once

#include "core/align/point_tree.h"
#include "core/align/sight.h"
#include "core/base/directions.h"
#include "core/icp/motion_system.h"

namespace maquette::align {

/// A `MotionSums`, and then more slots.
using PairSums = Sums<float, 35>;
enum PairSlot {
    kWeightSlot = icp::kFirstFreeSlot,
    kWeightedSquareSlot,
    kSideSlot,       ///< Inliers whose normals agree in sign, less those that do not.
    kSameClashSlot,  ///< Points that lie over the target's surface but not on it, and face the same way.
    kOppositeClashSlot,
    kTrespassSlot,  ///< Points in space that the target's sensor saw to be empty.
};

struct Pairing {
    icp::PairFate fate = icp::PairFate::NoPartner;
    Vec3f point, normal, partner, partnerNormal;  ///< In the target's frame.
    float residual = 0;
};

/// One iteration of ICP between two scans, on an even sample of the source.
struct PairJob {
    static constexpr float kCutScales = 3;
    static constexpr float kLeastCosine = 0.7f;  ///< Normals that are over 45° apart make no pair.
    SurfaceView source, target;
    Rigid3f targetFromSource;
    int samples = 0;
    float reach = 0;  ///< How far a partner is looked for.
    float scale = 0;  ///< Of the robust weights. Pairs beyond `kCutScales` of it are rejected.
    float side = 0;   ///< 1 or -1 if it is known whether the two scans' normals agree in sign.
    bool generalised = false;
    Sight sight;            ///< The target's; optional.
    float enlargement = 1;  ///< Of the source about its origin, before the pose moves it.

    MAQUETTE_HD Pairing pair(int sample) const {
        const auto i = std::size_t(sample) * source.count() / samples;
        Pairing p{icp::PairFate::NoPartner, targetFromSource * (source.tree.points[i] * enlargement),
                  targetFromSource.rotation * source.normals[i]};
        const int found = target.tree.nearest(p.point, reach);
        p.partner = found < 0 ? p.point : target.tree.points[found];
        if (found < 0) return p;
        p.partnerNormal = target.normals[found];
        const Vec3f offset = p.point - p.partner;
        p.residual = dot(offset, p.partnerNormal);
        const float cosine = dot(p.normal, p.partnerNormal);
        // A point beyond the target's edge finds its partner off to one side.
        if (squaredNorm(offset) - square(p.residual) >
            square(target.spacings[found] + 0.5f * std::abs(p.residual)))
            p.fate = icp::PairFate::Border;
        else if ((side == 0 ? std::abs(cosine) : side * cosine) < kLeastCosine)
            p.fate = icp::PairFate::NormalsDisagree;
        else
            p.fate =
                std::abs(p.residual) > kCutScales * scale ? icp::PairFate::TooFar : icp::PairFate::Inlier;
        return p;
    }

    MAQUETTE_HD void add(int sample, PairSums& sums) const {
        const Pairing p = pair(sample);
        const bool same = dot(p.normal, p.partnerNormal) > 0;
        const bool clash = p.fate == icp::PairFate::TooFar || p.fate == icp::PairFate::NormalsDisagree;
        sums[kSameClashSlot] += clash && same ? 1.0f : 0.0f;
        sums[kOppositeClashSlot] += clash && !same ? 1.0f : 0.0f;
        sums[kTrespassSlot] +=
            p.fate == icp::PairFate::NoPartner && sight.seesThrough(p.point, reach) ? 1.0f : 0.0f;
        if (p.fate != icp::PairFate::Inlier) return;
        const float weight = 1 / square(1 + square(p.residual / scale));  // Geman-McClure.
        if (generalised)
            addPlaneToPlane(p, same ? p.normal : -p.normal, weight, sums);
        else
            icp::addResidual(sums, p.point, p.partnerNormal, p.residual, weight);
        sums[icp::kSquaredErrorSlot] += square(p.residual);
        sums[icp::kInlierSlot] += 1;
        sums[kWeightSlot] += weight;
        sums[kWeightedSquareSlot] += weight * square(p.residual);
        sums[kSideSlot] += same ? 1.0f : -1.0f;
    }

private:
    /// Each point is a flat Gaussian. The sum of two has the axes a + b, a - b and a × b, for normals a and
    /// b.
    static MAQUETTE_HD void addPlaneToPlane(const Pairing& p, Vec3f normal, float weight, PairSums& sums) {
        constexpr float kThickness = 0.003f;        // The variance across a plane, over that along it.
        constexpr float kParallelCosine = 0.9999f;  // Beyond it, a - b has no direction to speak of.
        const float cosine = dot(normal, p.partnerNormal);
        const Vec3f mean = normalized(normal + p.partnerNormal);
        const Vec3f tilt = cosine < kParallelCosine ? normalized(normal - p.partnerNormal) : squareTo(mean);
        const Vec3f axes[3] = {mean, tilt, cross(mean, tilt)};
        const float flatness[3] = {1 + cosine, 1 - cosine, 0};
        MAQUETTE_UNROLL
        for (int k = 0; k < 3; ++k)
            icp::addResidual(sums, p.point, axes[k], dot(axes[k], p.point - p.partner),
                             weight * 2 * kThickness / (2 - (1 - kThickness) * flatness[k]));
    }
};

/// Sums many jobs at once, each in `chunks` parts of `kChunk` samples.
struct SumPairs {
    static constexpr int kChunk = 128;
    Span<const PairJob> jobs;
    int chunks;
    Span<PairSums> parts;

    void runOnCpu() const;
};

/// Lists the pairs of many jobs, each in a stretch of `stride` elements.
struct ListPairs {
    Span<const PairJob> jobs;
    int stride;
    Span<Pairing> pairs;

    MAQUETTE_HD void operator()(int i) const {
        const PairJob& job = jobs[i / stride];
        pairs[i] = i % stride < job.samples ? job.pair(i % stride) : Pairing{};
    }
};

/// Writes what a job's samples look like, for a snapshot.
struct TracePairs {
    PairJob job;
    Rigid3f shownFromTarget;
    Span<Vec3f> points, partners;
    Span<float> residuals;
    Span<icp::PairFate> fates;

    MAQUETTE_HD void operator()(int i) const {
        const Pairing p = job.pair(i);
        points[i] = shownFromTarget * p.point;
        partners[i] = shownFromTarget * p.partner;
        residuals[i] = p.residual;
        fates[i] = p.fate;
    }
};

}  // namespace maquette::align
