#include "core/refine/descent.h"

#include "core/base/launch.h"
#include "core/refine/remesh.h"
#include "core/refine/tune.h"

namespace maquette::refine {
namespace {

Buffer<float> solve(Backend& backend, const Links& links, Span<const Hinge> hinges,
                    Span<const Balance> balances) {
    const int kSweeps = int(tune("SWEEPS", 24));
    const float kSlowest = square(1.5f / float(kSweeps));
    const float kCentre = (1 + kSlowest) / 2, kRadius = (1 - kSlowest) / 2;
    Buffer<float> steps(backend, hinges.size), older(backend, hinges.size), moments(backend, hinges.size);
    steps.fillBytes(0);
    older.fillBytes(0);
    float ratio = kRadius / kCentre, momentum = 0, gain = 1 / kCentre;
    for (int sweep = 0; sweep < kSweeps; ++sweep) {
        forEach(backend, hinges.count(), BendHinges{links, hinges, steps, moments});
        forEach(backend, hinges.count(), RelaxSteps{links, balances, moments, steps, momentum, gain, older});
        std::swap(steps, older);
        const float next = 1 / (2 * kCentre / kRadius - ratio);
        momentum = next * std::exchange(ratio, next);
        gain = 2 * next / kRadius;
    }
    return steps;
}

}  // namespace

void descend(WorkMesh& mesh, Span<const Vec3f> normals, Span<const Verdict> verdicts,
             const DescentOptions& options) {
    Backend& backend = mesh.backend();
    const int vertices = mesh.vertexCount();
    const auto pixel = float(1 << options.level);
    Buffer<Link> weights(backend, 3 * mesh.faces.size());
    Buffer<Hinge> hinges(backend, vertices);
    Buffer<Balance> balances(backend, vertices);
    const Links links{mesh.view().fans.starts, weights};
    forEach(backend, vertices,
            WeighLinks{mesh.view(), normals,
                       options.elasticity * tune("ELAST", 60) *
                           std::pow(tune("ELASTLEVEL", 0.25f), float(options.level)),
                       tune("CREASE", 200), weights, hinges});
    forEach(
        backend, vertices,
        SetBalances{links, hinges, mesh.traits, verdicts, options.step,
                    options.rigidity * tune("RIGID", 1) / square(pixel), tune("DAMP", 0.02f) / square(pixel),
                    tune("ANCHOR", 0) / square(pixel), normals, balances});
    Buffer<Vec3f> targets(backend, vertices);
    forEach(backend, vertices,
            AimVertices{mesh.view(), normals, solve(backend, links, hinges, balances),
                        tune("REACH", 1) * pixel, targets});
    forbidFlips(mesh, targets);
    forEach(backend, vertices, MoveVertices{targets, mesh.positions, mesh.traits});
}

}  // namespace maquette::refine
