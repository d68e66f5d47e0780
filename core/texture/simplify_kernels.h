#pragma once

#include <bit>

#include "core/base/image_view.h"
#include "core/base/random.h"
#include "core/surface/topology.h"
#include "core/texture/quadric.h"

namespace maquette::texture {

using surface::Fan;
using surface::Fans;
using surface::Wedge;

/// Costs are counted in bins of an eighth of an octave.
inline constexpr int kCostBins = 2048;

/// The cheapest way to merge a vertex with a neighbour.
struct Collapse {
    int partner = -1;
    int costBin = 0;
    Vec3f shift;  ///< From the vertex to where the two meet.
};

/// Distances count in units of the vertex's own edges, which follow the size of a pixel. So the distant
/// parts of a scene do not take the near parts' faces.
struct StartQuadrics {
    static constexpr float kSlideWeight = 3e-4f;  ///< Keeps faces even where the surface is flat.
    static constexpr float kBorderWeight = 0.5f;

    Fans fans;
    Span<const Vec3f> positions;
    Span<Quadric> quadrics;

    MAQUETTE_HD void operator()(int vertex) const {
        const Fan fan = fans[vertex];
        const Vec3f p = positions[vertex];
        float area = 0, squares = 0;
        for (const Wedge& wedge : fan) {
            area += norm(cross(positions[wedge.next] - p, positions[wedge.previous] - p));
            squares += squaredNorm(positions[wedge.next] - p);
        }
        const float weight = squares > 0 ? float(fan.count()) / squares : 1;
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

struct ProposeCollapses {
    static constexpr int kMaxFacesAround = 24;

    Fans fans;
    Span<const Vec3f> positions;
    Span<const Quadric> quadrics;
    Span<Collapse> collapses;
    Span<unsigned> histogram;

    MAQUETTE_HD void operator()(int vertex) const {
        Collapse best;
        // The cheapest edge is nearly always allowed, so edges are tried in the order of their costs.
        for (float refused = -1; best.partner < 0;) {
            float lowestCost = 3e38f;
            for (const Wedge& wedge : fans[vertex]) {
                const Quadric sum =
                    quadrics[vertex] + quadrics[wedge.next].around(positions[vertex] - positions[wedge.next]);
                const Vec3f shift = sum.minimum();
                const float cost = std::abs(dot(sum.b, shift) + sum.c);
                if (!(cost > refused && cost < lowestCost)) continue;
                lowestCost = cost;
                best = {wedge.next, int(std::bit_cast<unsigned>(cost) >> 20), shift};
            }
            if (best.partner < 0 || fans[vertex].count() > kMaxFacesAround) break;
            if (isAllowed(vertex, best)) {
                collapses[vertex] = best;
                fetchAdd(histogram[best.costBin], 1);
                return;
            }
            refused = lowestCost;
            best = {};
        }
        collapses[vertex] = {};
    }

    MAQUETTE_HD bool isAllowed(int vertex, const Collapse& collapse) const {
        const Vec3f meeting = positions[vertex] + collapse.shift;
        return staysManifold(vertex, collapse.partner) && keepsShape(vertex, collapse.partner, meeting) &&
               keepsShape(collapse.partner, vertex, meeting);
    }

    /// The only neighbours that the two share must be the tips of the faces on their edge.
    MAQUETTE_HD bool staysManifold(int a, int b) const {
        const Fan first = fans[a], second = fans[b];
        if (a == b || first.count() + second.count() > kMaxFacesAround) return false;
        int left = -1, right = -1, shared = 0;
        for (const Wedge& wedge : first) {
            if (wedge.next == b) left = wedge.previous;
            if (wedge.previous == b) right = wedge.next;
            shared += int(wedge.next == b) + int(wedge.previous == b);
        }
        const bool onBorder[] = {first.borderNeighbours().x >= 0, second.borderNeighbours().x >= 0};
        const int remaining = first.count() + second.count() - 2 * shared;
        if (shared > 2 || (shared == 2 && onBorder[0] && onBorder[1])) return false;
        if (remaining < (onBorder[0] || onBorder[1] ? 1 : 3)) return false;
        const auto isShortcut = [&](int vertex) {
            if (vertex == b || vertex == left || vertex == right) return false;
            for (const Wedge& wedge : second)
                if (wedge.next == vertex || wedge.previous == vertex) return true;
            return false;
        };
        for (const Wedge& wedge : first)
            if (isShortcut(wedge.next) || (onBorder[0] && isShortcut(wedge.previous))) return false;
        return true;
    }

    /// No face around `vertex` may turn far or become a sliver when it moves.
    MAQUETTE_HD bool keepsShape(int vertex, int partner, Vec3f meeting) const {
        const auto scaledNormal = [](Vec3f apex, Vec3f p, Vec3f q) {
            const float squares = squaredNorm(p - apex) + squaredNorm(q - apex) + squaredNorm(p - q);
            return squares > 0 ? cross(p - apex, q - apex) * (1 / squares) : Vec3f{};
        };
        constexpr float kSliver = 0.02f;  // An equilateral face has 0.29.
        for (const Wedge& wedge : fans[vertex]) {
            if (wedge.next == partner || wedge.previous == partner) continue;
            const Vec3f p = positions[wedge.next], q = positions[wedge.previous];
            const Vec3f before = scaledNormal(positions[vertex], p, q), after = scaledNormal(meeting, p, q);
            const float was = norm(before), now = norm(after);
            if (now < minOf(was, kSliver) || dot(before, after) < 0.3f * was * now) return false;
        }
        return true;
    }
};

/// Which collapses take part in a round, and in which order of precedence.
struct CollapseDraw {
    int round = 0;
    int lastBin = 0;
    float lastBinShare = 1;

    /// No two vertices have the same; the lower wins.
    MAQUETTE_HD unsigned rank(int vertex) const {
        return scramble(unsigned(vertex) + scramble(unsigned(round)));
    }
    MAQUETTE_HD bool admits(int vertex, const Collapse& collapse) const {
        if (collapse.partner < 0 || collapse.costBin > lastBin) return false;
        return collapse.costBin < lastBin || Random(1, vertex, round).uniform() < lastBinShare;
    }
};

struct ClaimEdges {
    CollapseDraw draw;
    Span<const Collapse> collapses;
    Span<unsigned> claims;

    MAQUETTE_HD void operator()(int vertex) const {
        if (!draw.admits(vertex, collapses[vertex])) return;
        fetchMin(claims[vertex], draw.rank(vertex));
        fetchMin(claims[collapses[vertex].partner], draw.rank(vertex));
    }
};

/// An edge collapses if it outranks every claim next to it, so no face is changed by two.
struct CollapseEdges {
    CollapseDraw draw;
    Fans fans;
    Span<const Collapse> collapses;
    Span<const unsigned> claims;
    Span<Vec3f> positions;
    Span<Rgba8> colors;  ///< May be empty.
    Span<Quadric> quadrics;
    Span<int> successors;

    MAQUETTE_HD void operator()(int vertex) const {
        const Collapse collapse = collapses[vertex];
        const int partner = collapse.partner;
        if (!draw.admits(vertex, collapse) || !outranks(vertex, vertex) || !outranks(vertex, partner)) return;
        const Vec3f meeting = positions[vertex] + collapse.shift;
        quadrics[vertex] =
            quadrics[vertex].around(collapse.shift) + quadrics[partner].around(meeting - positions[partner]);
        positions[vertex] = meeting;
        successors[partner] = vertex;
        if (colors.empty()) return;
        const Rgba8 a = colors[vertex], b = colors[partner];
        colors[vertex] = {std::uint8_t((a.r + b.r) / 2), std::uint8_t((a.g + b.g) / 2),
                          std::uint8_t((a.b + b.b) / 2)};
    }

    MAQUETTE_HD bool outranks(int vertex, int around) const {
        const unsigned rank = draw.rank(vertex);
        for (const Wedge& wedge : fans[around])
            if (minOf(claims[wedge.next], claims[wedge.previous]) < rank) return false;
        return true;
    }
};

struct FollowCollapses {
    Span<const int> successors;
    Span<Vec3i> faces;
    Span<std::uint32_t> survives;

    MAQUETTE_HD void operator()(int i) const {
        const Vec3i face{successors[faces[i].x], successors[faces[i].y], successors[faces[i].z]};
        faces[i] = face;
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
