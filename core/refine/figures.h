#pragma once

#include "core/base/sums.h"
#include "core/refine/compare.h"

// What refinement shows of itself.
namespace maquette::refine {

struct SumFigures {
    enum { Energy, Weight, Movement, SeenVertices, Count };
    using Sum = Sums<double, Count>;
    Span<const Verdict> verdicts;
    Span<const Trait> traits;

    MAQUETTE_HD void operator()(int vertex, Sum& sum) const {
        if (verdicts[vertex].weight() == 0) return;
        sum[Energy] += verdicts[vertex].energy();
        sum[Weight] += verdicts[vertex].weight();
        sum[Movement] += norm(traits[vertex].movement) / traits[vertex].pixel;
        sum[SeenVertices] += 1;
    }
};

/// Over the vertex and its neighbours, since few windows fall to any one.
struct RateVertices {
    Fans fans;
    Span<const Verdict> verdicts;
    Span<Trait> traits;

    MAQUETTE_HD void operator()(int vertex) const {
        float energy = verdicts[vertex].energy(), weight = verdicts[vertex].weight();
        for (const Wedge& wedge : fans[vertex]) {
            energy += verdicts[wedge.next].energy();
            weight += verdicts[wedge.next].weight();
        }
        traits[vertex].consistency = weight > 0 ? 1 - errorOf(energy / weight) : NAN;
    }
};

struct DescribeVertices {
    MeshView mesh;
    Span<Vec3f> before;
    Span<float> movements, consistencies;

    MAQUETTE_HD void operator()(int vertex) const {
        const Trait& trait = mesh.traits[vertex];
        before[vertex] = mesh.positions[vertex] - trait.movement;
        movements[vertex] = trait.pixel > 0 ? dot(trait.movement, mesh.normalOf(vertex)) / trait.pixel : 0;
        consistencies[vertex] = trait.consistency;
    }
};

}  // namespace maquette::refine
