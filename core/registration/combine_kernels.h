#pragma once

#include "core/align/point_tree.h"
#include "core/base/color.h"

// Two clouds in one frame are drawn onto one surface. Lengths are in footprints of the coarser of the two.
namespace maquette::registration {

/// Surfaces this near that face the same way are one, as they are for the surface module.
inline constexpr float kSameSurfaceFootprints = 8;
/// Beyond an overlap, a shift fades over this distance. So the widest gap becomes a slope, not a step.
inline constexpr float kFadeFootprints = 3 * kSameSurfaceFootprints;

/// What a point has besides its position.
struct Sample {
    Vec3f normal;
    Rgba8 color;
    float footprint = 0;
    float weight = 0;  ///< 1 is usual for its capture.
    bool hasColor = false;
    float deviation = 0;  ///< 0 if its capture does not tell.
};

/// How the other cloud lies at a point.
struct Cover {
    bool covered = false;  ///< It has the same surface here.
    Vec3f gap;             ///< From the point to that surface.
    float share = 0;       ///< Its part of what the two know about the place.
};

struct LayerView {
    align::TreeView tree;
    Span<const Sample> samples;
    float footprint = 0;  ///< The median.
};

/// The other cloud's points nearest to a point, as far as they face its way.
struct Nearby {
    static constexpr int kCount = 8;
    int count = 0;
    int indices[kCount] = {};
    float reach = 0;

    MAQUETTE_HD Nearby(const LayerView& other, Vec3f point, const Sample& sample)
        : reach(kFadeFootprints * maxOf(sample.footprint, other.footprint)) {
        constexpr float kLeastCosine = 0.5f;  // The normals of single points are noisy.
        align::Neighbours<kCount> near{square(reach)};
        other.tree.visit(point, near);
        for (int k = 0; k < near.count; ++k)
            if (dot(other.samples[near.indices[k]].normal, sample.normal) > kLeastCosine)
                indices[count++] = near.indices[k];
    }
};

struct FindCover {
    LayerView own, other;
    Span<Cover> covers;

    /// A sample's error goes with its footprint, and so does the distance to the next. Its weight counts as
    /// it does in the surface module.
    static MAQUETTE_HD float precisionOf(const Sample& sample, float unit) {
        constexpr float kLeastTrust = 0.25f, kMostTrust = 2;
        return clampTo(sample.weight, kLeastTrust, kMostTrust) / square(square(sample.footprint / unit));
    }

    MAQUETTE_HD void operator()(int i) const {
        // Under a surface, the neighbours lie all around the point and close to each other. At its border
        // they lie off to one side, and strays lie far apart.
        constexpr float kMostOffCentre = 1.5f, kMostScatter = 3;
        const Vec3f point = own.tree.points[i];
        const Sample sample = own.samples[i];
        const Nearby near(other, point, sample);
        covers[i] = {};
        if (2 * near.count < Nearby::kCount) return;
        const float each = 1 / float(near.count);
        Vec3f centre, normal;
        float squares = 0, footprint = 0, precision = 0;
        for (int k = 0; k < near.count; ++k) {
            const Vec3f offset = other.tree.points[near.indices[k]] - point;
            const Sample& neighbour = other.samples[near.indices[k]];
            centre += offset * each;
            squares += squaredNorm(offset) * each;
            normal += neighbour.normal;
            footprint += neighbour.footprint * each;
            precision += precisionOf(neighbour, sample.footprint) * each;
        }
        normal = normalized(normal);
        const Vec3f gap = normal * dot(centre, normal);
        if (norm(gap) > kSameSurfaceFootprints * maxOf(footprint, sample.footprint) ||
            norm(centre - gap) > kMostOffCentre * footprint + norm(gap) / 2 ||
            squares - squaredNorm(centre) > square(kMostScatter * footprint))
            return;
        covers[i] = {true, gap, precision / (precision + precisionOf(sample, sample.footprint))};
    }
};

/// Moves each point to where the two clouds together put the surface, and colours it if it is bare.
struct BlendLayer {
    LayerView own, other;
    Span<const Cover> covers, otherCovers;
    Span<Vec3f> points;
    Span<Sample> samples;  ///< A point that is not needed gets the weight 0.

    MAQUETTE_HD void operator()(int i) const {
        // Below this, a point would only blur the other cloud's detail.
        constexpr float kLeastShare = 0.1f;
        const Vec3f point = own.tree.points[i];
        const Cover cover = covers[i];
        Sample sample = own.samples[i];
        Vec3f shift = cover.gap * cover.share;
        if (1 - cover.share < kLeastShare) sample.weight = 0;
        if (!cover.covered || !sample.hasColor) {
            const Nearby near(other, point, sample);
            if (!cover.covered) shift = shiftBeside(near, point);
            if (!sample.hasColor) takeColor(near, point, sample);
        }
        points[i] = point + shift;
        samples[i] = sample;
    }

private:
    /// The shift that this cloud gets at the nearest edge of the overlap, faded.
    MAQUETTE_HD Vec3f shiftBeside(const Nearby& near, Vec3f point) const {
        Vec3f sum;
        float count = 0;
        for (int k = 0; k < near.count; ++k) {
            const Cover& edge = otherCovers[near.indices[k]];
            if (!edge.covered) continue;
            const float away =
                minOf(norm(other.tree.points[near.indices[k]] + edge.gap - point) / near.reach, 1.0f);
            sum -= edge.gap * ((1 - edge.share) * (1 - square(away) * (3 - 2 * away)));
            ++count;
        }
        return sum / maxOf(count, 1.0f);
    }

    MAQUETTE_HD void takeColor(const Nearby& near, Vec3f point, Sample& sample) const {
        Vec3f sum;
        float total = 0;
        for (int k = 0; k < near.count; ++k) {
            const Sample& neighbour = other.samples[near.indices[k]];
            if (!neighbour.hasColor) continue;
            const Vec3f aside = cross(other.tree.points[near.indices[k]] - point, neighbour.normal);
            const float weight = 1 / square(1 + squaredNorm(aside / (neighbour.footprint / 2)));
            sum += toFloats(neighbour.color) * weight;
            total += weight;
        }
        sample.hasColor = total > 0;
        if (sample.hasColor) sample.color = toBytes(sum / total);
    }
};

}  // namespace maquette::registration
