#pragma once

#include "core/base/rounding.h"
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
    static constexpr float kConsistencyStep = 1.0f / 128;  ///< A view has no more colours.
    MeshView mesh;
    Span<Vec3f> before, shifts;
    Span<float> movements, consistencies;

    MAQUETTE_HD void operator()(int vertex) const {
        const Trait& trait = mesh.traits[vertex];
        before[vertex] = mesh.positions[vertex] - trait.movement;
        shifts[vertex] = roundedWithin(trait.movement, kFootprintStep * trait.pixel);
        const float outward = dot(trait.movement, mesh.normalOf(vertex));
        movements[vertex] = trait.pixel > 0 ? roundedWithin(outward / trait.pixel, kFootprintStep / 2) : 0;
        consistencies[vertex] = roundedWithin(trait.consistency, kConsistencyStep);
    }
};

struct UndoShifts {
    Span<const Vec3f> positions, shifts;
    Span<Vec3f> before;

    MAQUETTE_HD void operator()(int vertex) const { before[vertex] = positions[vertex] - shifts[vertex]; }
};

}  // namespace maquette::refine
