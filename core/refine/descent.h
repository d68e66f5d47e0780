#pragma once

#include "core/refine/compare.h"

// One step of all vertices along their normals. With the photos' slope g and stiffness H, the cotangent
// Laplacian L and the surface's present bend K = n · L x, the steps d minimise
//
//     g d + H d² / 2 + elasticity · |K + L d|² / 2 - rigidity · d L d / 2.
//
// The second-order term acts on the surface and leaves planes and spheres alone. The first-order term acts on
// the step, since on the surface it would shrink whatever the photos cannot hold in place.
namespace maquette::refine {

struct DescentOptions {
    float step = 1;
    float elasticity = 0, rigidity = 0;
    int level = 0;  ///< How often the photos have been halved.
};

/// Moves the mesh. No face is flipped, and the border stays.
void descend(WorkMesh& mesh, Span<const Vec3f> normals, Span<const Verdict> verdicts,
             const DescentOptions& options);

struct Link {
    int other = 0;
    float weight = 0;
};

/// A vertex's part of the Laplacian. All is zero on the border.
struct Hinge {
    float bend = 0, degree = 0, elasticity = 0;
};

/// A vertex's equation, divided by a bound on its coefficients so that all eigenvalues lie below 1.
struct alignas(16) Balance {
    float push = 0, stiffness = 0, rigidity = 0, scale = 0;
};

struct Links {
    Span<const std::uint32_t> starts;
    Span<const Link> links;

    MAQUETTE_HD float laplacian(Span<const float> values, int vertex) const {
        float sum = 0;
        for (std::uint32_t i = starts[vertex]; i < starts[vertex + 1]; ++i)
            sum += links[i].weight * (values[links[i].other] - values[vertex]);
        return sum;
    }
};

struct WeighLinks {
    MeshView mesh;
    Span<const Vec3f> normals;
    float elasticity;
    float creasePx;  ///< A bend tighter than this radius is resisted less than in proportion.
    Span<Link> links;
    Span<Hinge> hinges;

    MAQUETTE_HD void operator()(int vertex) const {
        // Obtuse faces would give negative weights, and slivers huge ones.
        constexpr float kLeastWeight = 0.05f, kMostWeight = 2;
        const Fan fan = mesh.fans[vertex];
        const bool free = !isOnBorder(fan);
        const Vec3f own = mesh.positions[vertex];
        Hinge hinge;
        float spread = 0;
        for (const Wedge& wedge : fan) {
            const Vec3f end = mesh.positions[wedge.next];
            float weight = 0;
            if (free) {
                const Vec3f left = mesh.positions[wedge.previous],
                            right = mesh.positions[wedgeFrom(fan, wedge.next)->next];
                weight =
                    clampTo((cotangent(own - left, end - left) + cotangent(own - right, end - right)) / 2,
                            kLeastWeight, kMostWeight);
            }
            links[&wedge - mesh.fans.wedges.data] = {wedge.next, weight};
            hinge.bend += weight * dot(normals[vertex], end - own);
            hinge.degree += weight;
            spread += weight * squaredNorm(end - own);
        }
        if (spread > 0) {
            const float tightness = 2 * hinge.bend / spread * mesh.traits[vertex].pixel * creasePx;
            hinge.elasticity = elasticity / (spread * std::sqrt(1 + square(tightness)));
        }
        hinges[vertex] = hinge;
    }

    static MAQUETTE_HD float cotangent(Vec3f a, Vec3f b) {
        return dot(a, b) / maxOf(norm(cross(a, b)), 1e-30f);
    }
};

struct SetBalances {
    Links links;
    Span<const Hinge> hinges;
    Span<const Trait> traits;
    Span<const Verdict> verdicts;
    float step, rigidity, damping;
    Span<const Vec3f> normals;
    Span<Balance> balances;
    /// Where the photos are doubted, a spring to the starting place keeps smoothing from wearing shapes down.
    static constexpr float kAnchor = 0.5f;

    MAQUETTE_HD void operator()(int vertex) const {
        const Hinge hinge = hinges[vertex];
        const Trait& trait = traits[vertex];
        const float belief = 1 / trait.doubt, anchor = kAnchor * (1 - belief);
        const float slope = belief * verdicts[vertex].firstDerivative() +
                            anchor * dot(trait.movement, normals[vertex]) / trait.pixel;
        const float perPixel = 1 / traits[vertex].pixel, ties = rigidity * square(perPixel);
        const float stiffness =
            (belief * verdicts[vertex].secondDerivative() / step + anchor + damping) * square(perPixel);
        float bound = stiffness + 2 * hinge.degree * (ties + hinge.degree * hinge.elasticity);
        for (std::uint32_t i = links.starts[vertex]; i < links.starts[vertex + 1]; ++i) {
            const Hinge other = hinges[links.links[i].other];
            bound += 2 * links.links[i].weight * other.degree * other.elasticity;
        }
        const float scale = hinge.degree > 0 ? 1 / bound : 0;
        balances[vertex] = {-slope * perPixel * scale, stiffness * scale, ties * scale, scale};
    }
};

struct BendHinges {
    Links links;
    Span<const Hinge> hinges;
    Span<const float> steps;
    Span<float> moments;

    MAQUETTE_HD void operator()(int vertex) const {
        moments[vertex] = hinges[vertex].elasticity * (hinges[vertex].bend + links.laplacian(steps, vertex));
    }
};

/// One sweep of Chebyshev's iteration. `older` holds the sweep before `steps`, and gets the one after.
struct RelaxSteps {
    Links links;
    Span<const Balance> balances;
    Span<const float> moments, steps;
    float momentum, gain;
    Span<float> older;

    MAQUETTE_HD void operator()(int vertex) const {
        const Balance balance = balances[vertex];
        float residual = balance.push - balance.stiffness * steps[vertex] -
                         balance.scale * links.laplacian(moments, vertex);
        if (balance.rigidity > 0) residual += balance.rigidity * links.laplacian(steps, vertex);
        older[vertex] = steps[vertex] + momentum * (steps[vertex] - older[vertex]) + gain * residual;
    }
};

struct AimVertices {
    MeshView mesh;
    Span<const Vec3f> normals;
    Span<const float> steps;
    float reachPx;  ///< The photos' linear model holds no farther.
    Span<Vec3f> targets;

    MAQUETTE_HD void operator()(int vertex) const {
        const float reach = reachPx * mesh.traits[vertex].pixel, step = steps[vertex];
        targets[vertex] = mesh.positions[vertex] +
                          normals[vertex] * (std::isfinite(step) ? clampTo(step, -reach, reach) : 0);
    }
};

struct MoveVertices {
    Span<const Vec3f> targets;
    Span<Vec3f> positions;
    Span<Trait> traits;

    MAQUETTE_HD void operator()(int vertex) const {
        traits[vertex].movement += targets[vertex] - positions[vertex];
        positions[vertex] = targets[vertex];
    }
};

}  // namespace maquette::refine
