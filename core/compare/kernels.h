#pragma once

#include <bit>

#include "core/align/normal_kernels.h"
#include "core/base/atomic.h"
#include "core/base/rigid.h"
#include "core/base/sums.h"
#include "core/proximity/shape_tree.h"

namespace maquette::compare {

struct MeasureDistances {
    proximity::ShapeView reference;
    Span<const Vec3f> points;
    Span<const std::uint32_t> order;
    Rigid3f pose;
    /// The side of a cloud comes from the first of these that is not empty.
    Span<const Vec3f> referenceNormals, ownNormals;
    Span<float> distances;

    MAQUETTE_HD void operator()(int turn) const {
        const std::uint32_t i = order[turn];
        const proximity::Foot foot = reference.nearest(pose * points[i]);
        float side = foot.side;
        if (foot.item >= 0 && !referenceNormals.empty())
            side = -dot(foot.offset, referenceNormals[reference.given[foot.item]]);
        else if (!ownNormals.empty())
            side = -dot(foot.offset, pose.rotation * ownNormals[i]);
        distances[i] = side < 0 ? -norm(foot.offset) : norm(foot.offset);
    }
};

/// What ICP needs of one point.
struct Contact {
    Vec3f offset;    ///< From the point to the reference.
    Vec3f gradient;  ///< The direction in which that distance changes, either way.
};

struct FindContacts {
    static constexpr int kNeighbours = 10;
    proximity::ShapeView reference;
    Span<const Vec3f> points;
    float touching;  ///< An offset below this has no direction.
    Span<Contact> contacts;

    struct Gather {
        const proximity::ShapeView& cloud;
        Vec3f query;
        float squaredReach = 1e36f;
        align::Neighbours<kNeighbours> found;

        MAQUETTE_HD void operator()(int item) {
            const float distance = squaredNorm(cloud.corners[item] - query);
            if (distance < squaredReach) found(item, distance);
            squaredReach = found.squaredReach;
        }
    };

    MAQUETTE_HD Vec3f normalAt(int item) const {
        if (reference.hasFaces()) return normalized(reference.triangle(item).areaVector());
        Gather near{reference, reference.corners[item]};
        reference.visit(near.query, near);
        Vec3f sum;
        Mat3f scatter;
        for (int k = 0; k < near.found.count; ++k) {
            const Vec3f offset = reference.corners[near.found.indices[k]] - near.query;
            sum += offset;
            scatter = scatter + outer(offset, offset);
        }
        return align::fitPlane(scatter - outer(sum, sum / float(near.found.count))).normal;
    }

    MAQUETTE_HD void operator()(int i) const {
        const proximity::Foot foot = reference.nearest(points[i]);
        const bool isApart = reference.hasFaces() && norm(foot.offset) > touching;
        contacts[i] = {foot.offset, isApart || foot.item < 0 ? normalized(foot.offset) : normalAt(foot.item)};
    }
};

/// The sum, the sum of squares, and how many lie above and below the tolerance.
struct SumDistances {
    using Sum = Sums<double, 4>;
    Span<const float> distances;
    float tolerance;

    MAQUETTE_HD void operator()(int i, Sum& sum) const {
        const double distance = distances[i];
        sum[0] += distance;
        sum[1] += distance * distance;
        sum[2] += distances[i] > tolerance ? 1 : 0;
        sum[3] += distances[i] < -tolerance ? 1 : 0;
    }
};

/// The bits of a float that is not negative sort as it does.
struct KeyMagnitudes {
    Span<const float> distances;
    Span<std::uint64_t> keys;

    MAQUETTE_HD void operator()(int i) const {
        keys[i] = std::bit_cast<std::uint32_t>(std::abs(distances[i]));
    }
};

/// There are several histograms, one after the other, so that few threads meet at a counter.
struct BinDistances {
    static constexpr int kCopies = 64;
    Span<const float> distances;
    float range;
    int bins;
    Span<unsigned> counts;

    MAQUETTE_HD void operator()(int i) const {
        const float place = (distances[i] / range + 1) / 2 * float(bins);
        fetchAdd(counts[i / 4096 % kCopies * bins + int(minOf(maxOf(0.0f, place), float(bins - 1)))], 1);
    }
};

}  // namespace maquette::compare
