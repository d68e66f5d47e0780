#pragma once

#include "core/base/sums.h"
#include "core/proximity/shape_tree.h"
#include "core/texture/simplify_kernels.h"

// The bound on the simplifier's error. Each vertex of the full mesh is a witness, which holds on to a face
// within the bound. A collapse that has won is undone if one of its faces' witnesses finds no such face.
namespace maquette::texture {

struct PlaceWitnesses {
    Fans fans;
    Span<int> heldFaces;  ///< -1 for a vertex that no face has.

    MAQUETTE_HD void operator()(int vertex) const {
        heldFaces[vertex] = fans[vertex].count() > 0 ? fans[vertex].first->face : -1;
    }
};

struct MarkWinners {
    Span<const surface::Bid> bids;
    Span<int> winners;  ///< For both ends of an edge, the one that has proposed it; else -1.

    MAQUETTE_HD void operator()(int vertex) const {
        if (bids[vertex].fate >= 0) winners[vertex] = winners[bids[vertex].fate] = vertex;
    }
};

/// Where a witness goes if the collapse of `winner` stands.
struct WitnessMove {
    int winner = -1, face = -1;
};

struct AskWitnesses {
    Fans fans;
    Span<const Vec3f> positions, witnesses;
    Span<const Vec3i> faces;
    Span<const Collapse> collapses;
    Span<const int> winners, heldFaces;
    float bound = 0;
    Span<WitnessMove> moves;
    Span<unsigned> vetoes;

    MAQUETTE_HD void operator()(int i) const {
        const int held = heldFaces[i];
        const Vec3i own = held < 0 ? Vec3i{} : faces[held];
        const int winner = held < 0 ? -1 : maxOf(winners[own.x], maxOf(winners[own.y], winners[own.z]));
        moves[i] = {winner, held};
        if (winner < 0) return;
        const int partner = collapses[winner].partner;
        const Vec3f meeting = positions[winner] + collapses[winner].shift, point = witnesses[i];
        const auto isEnd = [&](int vertex) { return vertex == winner || vertex == partner; };
        const auto moved = [&](int vertex) { return isEnd(vertex) ? meeting : positions[vertex]; };
        const auto distanceTo = [&](const proximity::Triangle& face) {
            return norm(face.nearestTo(point).offset);
        };
        // A face that is near enough need not be the nearest.
        const float enough = bound / 2;
        float least = HUGE_VALF;
        if (int(isEnd(own.x)) + int(isEnd(own.y)) + int(isEnd(own.z)) == 1)
            least = distanceTo({moved(own.x), moved(own.y), moved(own.z)});
        for (int side = 0; side < 2 && least > enough; ++side) {
            for (const Wedge& wedge : fans[side == 0 ? winner : partner]) {
                if (isEnd(wedge.next) || isEnd(wedge.previous) || wedge.face == held) continue;
                const float distance =
                    distanceTo({meeting, positions[wedge.next], positions[wedge.previous]});
                if (distance < least) moves[i].face = wedge.face;
                least = minOf(least, distance);
                if (least <= enough) break;
            }
        }
        if (least > bound) fetchOr(vetoes[winner], 1U);
    }
};

/// Counts the winners, and those of them that are undone.
struct ObeyVetoes {
    using Sum = Sums<int, 2>;
    Span<const unsigned> vetoes;
    Span<const Collapse> collapses;
    Span<surface::Bid> bids;
    Span<float> refusedCosts;

    MAQUETTE_HD void operator()(int vertex, Sum& sum) const {
        if (bids[vertex].fate < 0) return;
        sum[0] += 1;
        sum[1] += int(vetoes[vertex]);
        refusedCosts[vertex] = vetoes[vertex] != 0 ? collapses[vertex].cost : -1;
        if (vetoes[vertex] != 0) bids[vertex].fate = surface::kStays;
    }
};

struct MoveWitnesses {
    Span<const WitnessMove> moves;
    Span<const unsigned> vetoes;
    Span<const std::uint32_t> newIndices;
    Span<int> heldFaces;

    MAQUETTE_HD void operator()(int i) const {
        const WitnessMove move = moves[i];
        if (heldFaces[i] >= 0)
            heldFaces[i] =
                int(newIndices[move.winner >= 0 && vetoes[move.winner] == 0 ? move.face : heldFaces[i]]);
    }
};

/// The sum of the used vertices' distances from the tree's faces, and their number.
struct MeasureDistances {
    using Sum = Sums<double, 2>;
    Fans fans;
    Span<const Vec3f> positions;
    proximity::ShapeView tree;
    Span<unsigned> largest;  ///< The bits of a float.

    MAQUETTE_HD void operator()(int vertex, Sum& sum) const {
        if (fans[vertex].count() == 0) return;
        const float distance = norm(tree.nearest(positions[vertex]).offset);
        sum[0] += distance;
        sum[1] += 1;
        fetchMax(largest[0], std::bit_cast<unsigned>(distance));
    }
};

}  // namespace maquette::texture
