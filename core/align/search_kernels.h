#pragma once

#include <cstdint>

#include "core/align/point_tree.h"
#include "core/base/directions.h"
#include "core/base/random.h"

// Finding how two scans fit, with no guess to start from. Lengths are in cells of the coarse grid.
namespace maquette::align {

inline constexpr int kRiseBins = 7, kBendBins = 5, kTwistBins = 4;
inline constexpr int kRings = 4, kRingBins = kRiseBins + kBendBins + kTwistBins;

/// The shape around a point: for each of four rings, histograms of how the neighbours rise above the point's
/// plane, and how their normals bend and twist. It depends on neither pose nor the normals' side.
struct alignas(16) Descriptor {
    std::uint8_t bins[kRings * kRingBins];
};

struct Landmark {
    Vec3f point;
    Vec3f axis;  ///< The normal, on the side from which the surface falls away.
};

MAQUETTE_HD int distanceBetween(const Descriptor& a, const Descriptor& b) {
    int sum = 0;
#ifdef __CUDA_ARCH__
    MAQUETTE_UNROLL
    for (int i = 0; i < kRings * kRingBins / 16; ++i) {
        const uint4 x = reinterpret_cast<const uint4*>(a.bins)[i],
                    y = reinterpret_cast<const uint4*>(b.bins)[i];
        sum += int(__vsadu4(x.x, y.x) + __vsadu4(x.y, y.y) + __vsadu4(x.z, y.z) + __vsadu4(x.w, y.w));
    }
#else
    for (int i = 0; i < kRings * kRingBins; ++i) sum += std::abs(a.bins[i] - b.bins[i]);
#endif
    return sum;
}

struct Describe {
    static constexpr float kRadiusCells = 7;
    SurfaceView surface;
    float cell;
    int stride;
    Span<Landmark> landmarks;
    Span<Descriptor> descriptors;

    struct Histograms {
        float squaredReach;
        const SurfaceView& surface;
        Landmark centre;
        float rise = 0;
        float bins[kRings][kRingBins] = {};

        /// Shares one count between the two nearest rings and the two nearest bins. `value` is from 0 to 1.
        MAQUETTE_HD void add(float ring, int first, int count, float value) {
            const float at = clampTo(value, 0.0f, 0.999f) * float(count - 1), upper = at - float(int(at));
            for (int k = 0; k < 2; ++k) {
                const float share = std::abs(float(1 - k) - (ring - float(int(ring))));
                bins[int(ring) + k][first + int(at)] += share * (1 - upper);
                bins[int(ring) + k][first + int(at) + 1] += share * upper;
            }
        }

        MAQUETTE_HD void operator()(int i, float squaredDistance) {
            constexpr float kNearestSquared = 0.01f;  // The direction to a very near point is mostly noise.
            // These spread the usual values over their bins.
            constexpr float kRiseGain = 0.7f, kBendGain = 0.6f, kTwistGain = 1.3f;
            if (squaredDistance < kNearestSquared * squaredReach) return;
            const Vec3f along = (surface.tree.points[i] - centre.point) / std::sqrt(squaredDistance);
            const Vec3f normal =
                dot(surface.normals[i], centre.axis) < 0 ? -surface.normals[i] : surface.normals[i];
            const float ring = clampTo(std::sqrt(squaredDistance / squaredReach) * (kRings + 0.5f) - 1.2f,
                                       0.0f, kRings - 1.001f);
            const float elevation = dot(along, centre.axis);
            rise += elevation;
            add(ring, 0, kRiseBins, 0.5f + kRiseGain * elevation);
            add(ring, kRiseBins, kBendBins, 0.5f + kBendGain * (dot(along, normal) + elevation));
            add(ring, kRiseBins + kBendBins, kTwistBins,
                kTwistGain * std::abs(dot(cross(centre.axis, along), normal)));
        }
    };

    MAQUETTE_HD void operator()(int i) const {
        const Landmark centre{surface.tree.points[i * stride], surface.normals[i * stride]};
        Histograms found{square(kRadiusCells * cell), surface, centre};
        surface.tree.visit(centre.point, found);
        // Seen from the other side, the first two histograms run backwards.
        const bool turned = found.rise > 0;
        landmarks[i] = {centre.point, turned ? -centre.axis : centre.axis};
        for (int ring = 0; ring < kRings; ++ring) {
            float total = 1e-6f;
            for (int bin = 0; bin < kRiseBins; ++bin) total += found.bins[ring][bin];
            for (int bin = 0; bin < kRingBins; ++bin) {
                const int mirrored = (bin < kRiseBins ? kRiseBins : 2 * kRiseBins + kBendBins) - 1 - bin;
                const int from = turned && bin < kRiseBins + kBendBins ? mirrored : bin;
                descriptors[i].bins[ring * kRingBins + bin] =
                    std::uint8_t(254 * std::sqrt(found.bins[ring][from] / total));
            }
        }
    }
};

struct Match {
    Landmark source, target;
};

struct MatchLandmarks {
    Span<const Landmark> sources, targets;
    Span<const Descriptor> sourceDescriptors, targetDescriptors;
    Span<Match> matches;

    MAQUETTE_HD void operator()(int i) const {
        const Descriptor own = sourceDescriptors[i];
        int least = 1 << 30, best = 0;
        for (int k = 0; k < targets.count(); ++k) {
            const int distance = distanceBetween(own, targetDescriptors[k]);
            best = distance < least ? k : best;
            least = minOf(least, distance);
        }
        matches[i] = {sources[i], targets[best]};
    }
};

/// Rows that take a direction into a frame whose z is the axis.
MAQUETTE_HD Mat3f frameAround(Vec3f axis) {
    const Vec3f x = squareTo(axis);
    return {{x, cross(axis, x), axis}};
}

struct Vote {
    int match = 0;
    int count = 0;
    float angle = 0;
};

/// One match fixes a pose but for a turn about its axis. Each other match that can agree with it votes for
/// one.
struct VoteOnTurns {
    static constexpr int kBins = 32;
    Span<const Match> matches;
    float cell;
    int stride;  ///< One of every so many matches is put to the vote.
    std::uint32_t randomSeed;
    Span<Vote> votes;

    MAQUETTE_HD void operator()(int i) const {
        constexpr float kNearestCells = 4;  // A nearer match says little about the angle.
        // How far the two scans may differ in the way from the seed to a match: in its length, its slope, and
        // the cosines of the axes.
        constexpr float kLengthCells = 2, kSlopeSlack = 0.12f, kCosineSlack = 0.2f;
        const int chosen = i * stride + Random(randomSeed, i).below(stride);
        const Match seed = matches[chosen];
        const Mat3f sourceFrame = frameAround(seed.source.axis), targetFrame = frameAround(seed.target.axis);
        int bins[kBins] = {};
        for (int k = 0; k < matches.count(); ++k) {
            const Match& other = matches[k];
            const Vec3f s = other.source.point - seed.source.point,
                        t = other.target.point - seed.target.point;
            const float ss = squaredNorm(s), tt = squaredNorm(t);
            if (square(ss - tt) > square(kLengthCells * cell) * (ss + tt) ||
                ss < square(kNearestCells * cell))
                continue;
            const Vec3f a = sourceFrame * s, b = targetFrame * t;
            const float length = std::sqrt(ss);
            if (std::abs(a.z - b.z) > cell + kSlopeSlack * length ||
                std::abs(std::abs(dot(other.source.axis, s)) - std::abs(dot(other.target.axis, t))) >
                    kCosineSlack * length ||
                std::abs(std::abs(dot(other.source.axis, seed.source.axis)) -
                         std::abs(dot(other.target.axis, seed.target.axis))) > kCosineSlack)
                continue;
            const float angle = std::atan2(a.x * b.y - a.y * b.x, a.x * b.x + a.y * b.y);
            ++bins[int(angle * float(kBins / (2 * kPi)) + kBins) % kBins];
        }
        Vote best{chosen};
        for (int bin = 0; bin < kBins; ++bin) {
            const int next = bins[(bin + 1) % kBins], count = bins[bin] + next;
            if (count > best.count)
                best = {chosen, count,
                        (float(bin) + 0.5f + float(next) / float(count)) * float(2 * kPi / kBins)};
        }
        votes[i] = best;
    }
};

}  // namespace maquette::align
