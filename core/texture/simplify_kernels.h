#pragma once

#include <bit>

#include "core/base/image_view.h"
#include "core/base/random.h"
#include "core/surface/collapse_kernels.h"
#include "core/texture/quadric.h"

namespace maquette::texture {

using surface::Collapse;
using surface::Fan;
using surface::Fans;
using surface::Wedge;

/// Costs are counted in bins of an eighth of an octave.
inline constexpr int kCostBins = 2048;

MAQUETTE_HD int binOf(float cost) {
    return int(std::bit_cast<unsigned>(cost) >> 20);
}

/// Distances count in units of the vertex's own edges, which follow the size of a pixel. So the distant
/// parts of a scene do not take the near parts' faces. With `isEven` they count by the vertex's area instead.
struct StartQuadrics {
    static constexpr float kSlideWeight = 3e-4f;  ///< Keeps faces even where the surface is flat.
    static constexpr float kBorderWeight = 0.5f;

    Fans fans;
    Span<const Vec3f> positions;
    bool isEven = false;
    Span<Quadric> quadrics;

    MAQUETTE_HD void operator()(int vertex) const {
        const Fan fan = fans[vertex];
        const Vec3f p = positions[vertex];
        float area = 0, squares = 0;
        for (const Wedge& wedge : fan) {
            area += norm(cross(positions[wedge.next] - p, positions[wedge.previous] - p));
            squares += squaredNorm(positions[wedge.next] - p);
        }
        const float fineness = squares > 0 ? float(fan.count()) / squares : 1;
        const float weight = isEven ? 1 / fineness : fineness;
        const Vec2i border = fan.borderNeighbours();
        Quadric quadric;
        quadric.addPoint(kSlideWeight * weight);
        for (const Wedge& wedge : fan) {
            const Vec3f next = positions[wedge.next] - p, previous = positions[wedge.previous] - p;
            const Vec3f normal = cross(next, previous);
            if (area > 0) quadric.addPlane(normalized(normal), weight * norm(normal) / area);
            if (wedge.next == border.x)
                quadric.addPlane(normalized(cross(normalized(normal), next)), weight * kBorderWeight);
            if (wedge.previous == border.y)
                quadric.addPlane(normalized(cross(normalized(normal), previous)), weight * kBorderWeight);
        }
        quadrics[vertex] = quadric;
    }
};

/// The measure for `surface::cheapestCollapse`: the two ends meet where their quadrics' sum is least.
struct ProposeCollapses {
    static constexpr int kMostFaces = 24, kTries = kMostFaces;

    Fans fans;
    Span<const Vec3f> positions;
    Span<const Quadric> quadrics;
    Span<const std::uint8_t> pinned;  ///< May be empty.
    Span<const float> refusedCosts;   ///< Empty, or for each vertex the highest cost that has been tried.
    Span<Collapse> collapses;
    Span<unsigned> histogram;

    MAQUETTE_HD void operator()(int vertex) const {
        const Collapse best = collapses[vertex] = surface::cheapestCollapse(*this, fans, vertex, 3e38f);
        if (best.partner >= 0) fetchAdd(histogram[binOf(best.cost)], 1);
    }

    /// A cost of -1 is never chosen.
    MAQUETTE_HD Collapse price(int vertex, int partner) const {
        if (!pinned.empty() && (pinned[vertex] | pinned[partner]) != 0) return {partner, -1};
        const Quadric sum =
            quadrics[vertex] + quadrics[partner].around(positions[vertex] - positions[partner]);
        const Vec3f shift = sum.minimum();
        const float cost = std::abs(dot(sum.b, shift) + sum.c);
        return {partner, !refusedCosts.empty() && cost <= refusedCosts[vertex] ? -1 : cost, shift};
    }

    MAQUETTE_HD bool keepsShape(int vertex, const Collapse& collapse) const {
        const Vec3f meeting = positions[vertex] + collapse.shift;
        return mayMove(vertex, collapse.partner, meeting) && mayMove(collapse.partner, vertex, meeting);
    }

    /// No face around `vertex` may turn far or become a sliver when it moves.
    MAQUETTE_HD bool mayMove(int vertex, int partner, Vec3f meeting) const {
        const auto scaledNormal = [](Vec3f apex, Vec3f p, Vec3f q) {
            const float squares = squaredNorm(p - apex) + squaredNorm(q - apex) + squaredNorm(p - q);
            return squares > 0 ? cross(p - apex, q - apex) * (1 / squares) : Vec3f{};
        };
        constexpr float kSliver = 0.02f;      // An equilateral face has 0.29.
        constexpr float kLeastCosine = 0.3f;  // A turn of 73°, safely short of a fold.
        for (const Wedge& wedge : fans[vertex]) {
            if (wedge.next == partner || wedge.previous == partner) continue;
            const Vec3f p = positions[wedge.next], q = positions[wedge.previous];
            const Vec3f before = scaledNormal(positions[vertex], p, q), after = scaledNormal(meeting, p, q);
            const float was = norm(before), now = norm(after);
            if (now < minOf(was, kSliver) || dot(before, after) < kLeastCosine * was * now) return false;
        }
        return true;
    }
};

/// Which collapses take part in a round: the cheaper bins, and a share of the last.
struct CollapseDraw {
    int round = 0;
    int lastBin = 0;
    float lastBinShare = 1;

    MAQUETTE_HD bool admits(int vertex, const Collapse& collapse) const {
        const int bin = binOf(collapse.cost);
        if (collapse.partner < 0 || bin > lastBin) return false;
        return bin < lastBin || Random(1, vertex, round).uniform() < lastBinShare;
    }
};

/// The rule for `surface::collapseEdges`: the drawn collapses compete in a random order.
struct CheapEdges {
    static constexpr bool kMovesPartner = true;

    CollapseDraw draw;
    Span<const Collapse> collapses;
    Span<Vec3f> positions;
    Span<Rgba8> colors;  ///< May be empty.
    Span<Quadric> quadrics;

    MAQUETTE_HD unsigned rankOf(int vertex) const {
        if (!draw.admits(vertex, collapses[vertex])) return surface::kNoBid;
        return scramble(unsigned(vertex) + scramble(unsigned(draw.round)));
    }
    MAQUETTE_HD int partnerOf(int vertex) const { return collapses[vertex].partner; }

    MAQUETTE_HD int merge(int vertex, int partner) const {
        const Vec3f shift = collapses[vertex].shift, meeting = positions[vertex] + shift;
        quadrics[vertex] =
            quadrics[vertex].around(shift) + quadrics[partner].around(meeting - positions[partner]);
        positions[vertex] = meeting;
        if (!colors.empty()) {
            const Rgba8 a = colors[vertex], b = colors[partner];
            colors[vertex] = {std::uint8_t((a.r + b.r) / 2), std::uint8_t((a.g + b.g) / 2),
                              std::uint8_t((a.b + b.b) / 2)};
        }
        return partner;
    }
};

/// Faces with three different corners.
struct MarkSurvivors {
    Span<const Vec3i> faces;
    Span<std::uint32_t> survives;

    MAQUETTE_HD void operator()(int i) const {
        const Vec3i face = faces[i];
        survives[i] = face.x != face.y && face.y != face.z && face.z != face.x ? 1 : 0;
    }
};

struct MarkUsedVertices {
    Fans fans;
    Span<std::uint32_t> used;

    MAQUETTE_HD void operator()(int vertex) const { used[vertex] = fans[vertex].count() > 0 ? 1 : 0; }
};

struct RenumberCorners {
    Span<const std::uint32_t> slots;
    Span<Vec3i> faces;

    MAQUETTE_HD void operator()(int i) const {
        faces[i] = {int(slots[faces[i].x]), int(slots[faces[i].y]), int(slots[faces[i].z])};
    }
};

}  // namespace maquette::texture
