#pragma once

#include "core/base/color.h"
#include "core/surface/samples.h"

// Each cell sums up the samples of its own level and of all finer ones in a few moments.
namespace maquette::surface {

/// Lengths are in cells of the cluster's level, and all but `area` are weighted means.
template <class Real>
struct ClusterOf {
    Vec3<Real> centre;  ///< From the lowest corner of the cell's brick.
    Real area = 0;      ///< About 1 where a surface that was measured once crosses the cell.
    Vec3<Real> normal;  ///< Short where the normals disagree.
    Real spread = 0;    ///< Of |p - centre|².
    Real bend = 0;      ///< Of dot(p - centre, n): positive where the surface is convex.
    Real grain = 0;     ///< Of the cell that the samples ask for.
    Rgba8 color;
    Real deviation = 0;
    Real guessed = 0;  ///< The share of the samples that are guesses.
};
using Cluster = ClusterOf<float>;

/// Adds up clusters.
template <class Real>
struct MomentsOf {
    Real weight = 0, squares = 0, products = 0;
    Vec3<Real> positions, normals;

    /// `offset` is the cluster's centre, from the point that the moments are taken about.
    MAQUETTE_HD void add(const Cluster& cluster, Vec3<Real> offset, Real share) {
        const Vec3<Real> normal = cluster.normal.as<Real>();
        weight += share;
        positions += offset * share;
        normals += normal * share;
        squares += (squaredNorm(offset) + cluster.spread) * share;
        products += (dot(offset, normal) + cluster.bend) * share;
    }
    /// Requires a weight.
    MAQUETTE_HD ClusterOf<Real> mean() const {
        const Real scale = 1 / weight;
        const Vec3<Real> centre = positions * scale, normal = normals * scale;
        return {centre, weight, normal, maxOf(squares * scale - squaredNorm(centre), 0.0f),
                products * scale - dot(centre, normal)};
    }
};
using Moments = MomentsOf<float>;

/// The clusters of one level, sorted by their cells' keys.
struct ClusterLevel {
    Buffer<Key> keys;
    Buffer<Cluster> clusters;
};

/// `finer` is the level below, and empty for level 0.
[[nodiscard]] ClusterLevel gatherClusters(Backend& backend, const SortedSamples& samples, int level,
                                          const ClusterLevel& finer);

/// The members of a level's clusters: its own samples, then the clusters of the level below.
struct Members {
    Sampling sampling;
    int level;
    Span<const Key> sampleKeys;
    Span<const std::uint32_t> sampleOrder;
    Span<const Key> finerKeys;
    Span<const Cluster> finerClusters;

    /// As a cluster of this level, in the brick whose lowest cell is `corner`.
    MAQUETTE_HD Cluster at(int member, Vec3i corner) const {
        if (member >= sampleKeys.count()) {
            const int i = member - sampleKeys.count();
            const Cluster& c = finerClusters[i];
            const Vec3f shift = (brickOf(finerKeys[i] >> 6) * 2 - corner).as<float>();
            return {c.centre / 2 + shift, c.area / 4, c.normal,        c.spread / 4, c.bend / 2,
                    c.grain / 2,          c.color,    c.deviation / 2, c.guessed};
        }
        const int i = int(sampleOrder[member]);
        const CloudView& cloud = sampling.cloud;
        const float cell = sampling.grid.cellSize(level);
        // Stereo repeats its errors, so many agreeing maps count for only a little more.
        constexpr float kLeastTrust = 0.25f, kMostTrust = 2, kGuessedTrust = 0.5f;
        const float trust = clampTo(cloud.weights[i] / sampling.typicalWeight, kLeastTrust, kMostTrust) *
                            (cloud.guessed(i) ? kGuessedTrust : 1);
        const float side = maxOf(sampling.finestCell(i) / cell, 0.01f) / minOf(sampling.cellFootprints, 2.0f);
        return {.centre = sampling.grid.inCells(cloud.positions[i], level) - corner.as<float>(),
                .area = square(side) * trust,
                .normal = cloud.normals[i],
                .grain = sampling.wantedCell(i) / cell,
                .color = cloud.colors[i],
                .deviation = cloud.deviation(i) / cell,
                .guessed = cloud.guessed(i) ? 1.0f : 0.0f};
    }
};

struct KeyMembers {
    Members members;
    Span<Key> keys;
    Span<std::uint32_t> order;

    MAQUETTE_HD void operator()(int i) const {
        const int own = members.sampleKeys.count();
        keys[i] = i < own ? members.sampleKeys[i]
                          : cellKey(members.level, shiftedDown(cellOf(members.finerKeys[i - own]), 1));
        order[i] = i;
    }
};

struct MergeMembers {
    Members members;
    Span<const std::uint32_t> order;
    Span<const Key> keys;
    Span<const int> starts;
    Span<Cluster> clusters;

    MAQUETTE_HD void operator()(int i) const {
        const Vec3i corner = brickOf(keys[i] >> 6) * 4;
        Moments moments;
        Vec3f color;
        float grain = 0, deviation = 0, guessed = 0;
        for (int k = starts[i]; k < starts[i + 1]; ++k) {
            const Cluster member = members.at(int(order[k]), corner);
            moments.add(member, member.centre, member.area);
            color += toFloats(member.color) * member.area;
            grain += member.grain * member.area;
            deviation += member.deviation * member.area;
            guessed += member.guessed * member.area;
        }
        Cluster cluster = moments.mean();
        cluster.grain = grain / cluster.area;
        cluster.deviation = deviation / cluster.area;
        cluster.guessed = guessed / cluster.area;
        cluster.color = toBytes(color / cluster.area);
        clusters[i] = cluster;
    }
};

}  // namespace maquette::surface
