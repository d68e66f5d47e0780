#pragma once

#include "core/base/random.h"
#include "core/base/sums.h"
#include "core/texture/scene.h"

// Each face gets a view as its label. The energy is the sum of the faces' costs, plus a fixed cost for every
// edge between two labels. A chart is a connected set of faces with one label, named by its lowest face.
namespace maquette::texture {

inline constexpr float kDoubtsPerCost = 16;  ///< A doubt is a cost in fixed point, to fit a byte.

/// For each candidate of a face, how far it is from what most of them show.
struct alignas(kCandidates) Doubts {
    std::uint8_t of[kCandidates] = {};
};

struct DoubtCandidates {
    static constexpr float kAgreement = 36;     ///< Colours this far apart half support each other.
    static constexpr float kLeastLead = 1.5f;   ///< A view with nearly the most support is not doubted.
    static constexpr float kOutlierWeight = 5;  ///< Half the support costs as much as a 32nd of the pixels.

    Scene scene;
    Span<Doubts> doubts;

    MAQUETTE_HD void operator()(int face) const {
        const int count = scene.candidates[face].count();
        Vec3f colors[kCandidates];
        float support[kCandidates], most = 1;
        for (int a = 0; a < count; ++a) {
            colors[a] = scene.levelled(face, a);
            support[a] = 1;
            for (int b = 0; b < a; ++b) {
                const float agreement =
                    1 / (1 + square(squaredNorm(colors[a] - colors[b]) / square(kAgreement)));
                support[a] += agreement;
                support[b] += agreement;
            }
        }
        for (int a = 0; a < count; ++a) most = maxOf(most, support[a]);
        Doubts result;
        for (int a = 0; a < count; ++a)
            if (most > kLeastLead * support[a])
                result.of[a] = toByte(kOutlierWeight * kDoubtsPerCost * std::log(most / support[a]));
        doubts[face] = result;
    }
};

/// A passer-by's outline covers faces only in part, too little to be doubted by themselves.
struct SpreadDoubts {
    Scene scene;
    Span<const Doubts> doubts;
    Span<Doubts> spread;

    MAQUETTE_HD void operator()(int face) const {
        Doubts result = doubts[face];
        for (int k = 0; k < 3; ++k) {
            const int other = scene.neighbours[face][k];
            const Doubts theirs = other < 0 ? Doubts{} : doubts[other];
            for (int slot = 0; slot < kCandidates; ++slot) {
                if (theirs.of[slot] == 0) continue;
                const int own = scene.candidates[face].slotOf(scene.candidates[other].views[slot]);
                if (own >= 0) result.of[own] = maxOf(result.of[own], std::uint8_t(theirs.of[slot] * 3 / 4));
            }
        }
        spread[face] = result;
    }
};

/// Makes each cost relative to the face's best, and labels the face with that.
struct SettleCosts {
    static constexpr float kBlurWeight = 4;  ///< Half the sharpness costs as much as a 16th of the pixels.

    Span<const View> views;
    Span<const Doubts> doubts;
    Span<Candidates> candidates;
    Span<int> labels;

    MAQUETTE_HD void operator()(int face) const {
        Candidates& own = candidates[face];
        const int count = own.count();
        int best = 0;
        for (int slot = 0; slot < count; ++slot) {
            // Noise and distance also pass for sharpness, so only its lack counts.
            own.costs[slot] += float(doubts[face].of[slot]) / kDoubtsPerCost -
                               kBlurWeight * minOf(0.0f, views[own.views[slot]].exposure.sharpness);
            if (own.costs[slot] < own.costs[best]) best = slot;
        }
        const float least = own.costs[best];
        for (int slot = 0; slot < count; ++slot) own.costs[slot] -= least;
        labels[face] = own.views[best];
    }
};

/// Gives a face the label of a neighbour where that lowers the energy. No two neighbours move at once.
struct RelabelFaces {
    Scene scene;
    int sweep = 0;
    float seamCost = 0;
    Span<int> labels;

    MAQUETTE_HD void operator()(int face) const {
        const Vec3i around = scene.neighbours[face];
        for (int k = 0; k < 3; ++k)
            if (around[k] >= 0 && rank(around[k]) < rank(face)) return;
        const int own = labels[face];
        Vec3i others;
        for (int k = 0; k < 3; ++k) others[k] = around[k] < 0 ? kUnseen : labels[around[k]];
        if (own == kUnseen || others == Vec3i{own, own, own}) return;
        int best = own;
        for (int k = 0; k < 3; ++k)
            if (energy(face, others[k], others) < energy(face, best, others)) best = others[k];
        labels[face] = best;
    }

    MAQUETTE_HD unsigned rank(int face) const {
        return scramble(unsigned(face) + 0x9e3779b9U * unsigned(sweep));
    }
    MAQUETTE_HD float energy(int face, int label, Vec3i others) const {
        const int slot = label == kUnseen ? -1 : scene.candidates[face].slotOf(label);
        const int seams = int(others.x != label) + int(others.y != label) + int(others.z != label);
        return slot < 0 ? 3e38f : scene.candidates[face].costs[slot] + seamCost * float(seams);
    }
};

/// Joins the neighbours that have the same key.
struct JoinAlike {
    Span<const Vec3i> neighbours;
    Span<const int> keys;
    DisjointSets sets;

    MAQUETTE_HD void operator()(int face) const {
        for (int k = 0; k < 3; ++k)
            if (const int other = neighbours[face][k];
                other >= 0 && other < face && keys[other] == keys[face])
                sets.join(face, other);
    }
};

struct FindRoots {
    DisjointSets sets;
    Span<int> roots;

    MAQUETTE_HD void operator()(int face) const { roots[face] = sets.rootOf(face); }
};

/// A chart's wish to give a neighbour's label to all its faces that can take it. All zeros is no wish.
struct ChartMove {
    Atomic64 offer;  ///< A random number, and the label in the low half.
    Atomic64 gain;   ///< In 256ths of a cost, in two's complement.
    int vetoed;

    MAQUETTE_HD long long signedGain() const { return static_cast<long long>(gain); }
};

struct Charts {
    Scene scene;
    Span<const int> labels, roots;
    Span<ChartMove> moves;

    /// The face's label if its chart moves.
    MAQUETTE_HD int movedLabel(int face) const {
        const Atomic64 offer = moves[roots[face]].offer;
        const int wanted = int(unsigned(offer));
        return offer != 0 && scene.candidates[face].slotOf(wanted) >= 0 ? wanted : labels[face];
    }
};

/// Draws one of a chart's seam edges, so that the longest neighbour is the likeliest.
struct OfferLabels {
    Charts charts;
    int round = 0;

    MAQUETTE_HD void operator()(int face) const {
        for (int k = 0; k < 3; ++k) {
            const int other = charts.scene.neighbours[face][k];
            const int label = other < 0 ? kUnseen : charts.labels[other];
            if (label == kUnseen || label == charts.labels[face]) continue;
            if (charts.scene.candidates[face].slotOf(label) < 0) continue;
            const Atomic64 draw = Random(round, face, k).bits() | 1U;
            fetchMax(charts.moves[charts.roots[face]].offer, draw << 32 | unsigned(label));
        }
    }
};

struct WeighMoves {
    Charts charts;
    float seamCost = 0;

    MAQUETTE_HD void operator()(int face) const {
        const int before = charts.labels[face], after = charts.movedLabel(face);
        if (after == before) return;
        const Candidates& own = charts.scene.candidates[face];
        float gain = own.costs[own.slotOf(before)] - own.costs[own.slotOf(after)];
        for (int k = 0; k < 3; ++k) {
            const int other = charts.scene.neighbours[face][k];
            if (other < 0) continue;
            const int theirs = charts.labels[other];
            if (theirs == before && charts.movedLabel(other) != after) gain -= seamCost;
            if (theirs == after) gain += seamCost;
        }
        fetchAdd(charts.moves[charts.roots[face]].gain, Atomic64(std::llrint(gain * 256)));
    }
};

/// Of two neighbours that would gain, only the one that gains more moves.
struct VetoMoves {
    Charts charts;

    MAQUETTE_HD void operator()(int face) const {
        const int own = charts.roots[face];
        const long long gain = charts.moves[own].signedGain();
        for (int k = 0; k < 3 && gain > 0; ++k) {
            const int other = charts.scene.neighbours[face][k];
            const int theirs = other < 0 ? own : charts.roots[other];
            const long long theirGain = charts.moves[theirs].signedGain();
            if (theirGain > gain || (theirGain == gain && theirs < own)) fetchOr(charts.moves[own].vetoed, 1);
        }
    }
};

struct MoveCharts {
    Charts charts;
    Span<int> labels;

    MAQUETTE_HD void operator()(int face) const {
        const ChartMove& move = charts.moves[charts.roots[face]];
        if (move.signedGain() > 0 && move.vetoed == 0) labels[face] = charts.movedLabel(face);
    }
};

/// The faces' costs, the seam edges and the faces that no view shows.
struct MeasureChoice {
    using Sum = Sums<double, 3>;
    Scene scene;
    Span<const int> labels;

    MAQUETTE_HD void operator()(int face, Sum& sum) const {
        const int label = labels[face];
        if (label == kUnseen) {
            sum[2] += 1;
            return;
        }
        sum[0] += scene.candidates[face].costs[scene.candidates[face].slotOf(label)];
        for (int k = 0; k < 3; ++k)
            if (const int other = scene.neighbours[face][k]; other >= 0 && labels[other] > label) sum[1] += 1;
    }
};

}  // namespace maquette::texture
