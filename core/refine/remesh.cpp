#include "core/refine/remesh.h"

#include "core/base/launch.h"
#include "core/refine/even.h"
#include "core/refine/split.h"
#include "core/surface/collapse.h"

namespace maquette::refine {
namespace {

/// These bound the time; all but the evening stop once they change little.
constexpr int kCollapsePasses = 12, kCollapseRounds = 4, kCutPasses = 14, kEveningPasses = 2,
              kFoldPasses = 12;
/// Subdivision stops short of this, whatever the photos could resolve.
constexpr int kMostVertices = 12'000'000;

/// Returns whether it cut anything.
bool cutOnce(WorkMesh& mesh, float longestPx) {
    Backend& backend = mesh.backend();
    const int vertices = mesh.vertexCount(), faces = mesh.faces.count();
    Buffer<int> cuts(backend, 3 * mesh.faces.size());
    Slots vertexSlots(backend, vertices), faceSlots(backend, faces);
    forEach(backend, vertices, CountCuts{mesh.view(), longestPx, cuts, vertexSlots});
    const int total = vertexSlots.settle();
    if (total == vertices || total > kMostVertices) return false;
    Buffer<Vec3f> positions(backend, total);
    Buffer<Trait> traits(backend, total);
    Buffer<Vec3i> middles(backend, faces);
    forEach(backend, vertices, PlaceCuts{mesh.view(), cuts, vertexSlots, positions, traits});
    forEach(backend, faces, FindMiddles{mesh.view().fans, mesh.faces, cuts, vertexSlots, middles, faceSlots});
    Buffer<Vec3i> pieces(backend, faceSlots.settle());
    forEach(backend, faces, CutFaces{mesh.faces, middles, vertexSlots, faceSlots, positions, pieces});
    mesh.positions = std::move(positions);
    mesh.traits = std::move(traits);
    mesh.faces = std::move(pieces);
    mesh.relink();
    return true;
}

void turnEdges(WorkMesh& mesh, float tolerancePx) {
    Backend& backend = mesh.backend();
    const int vertices = mesh.vertexCount();
    Buffer<int> proposals(backend, vertices);
    Buffer<std::uint32_t> bids(backend, vertices);
    bids.fillBytes(0xff);
    forEach(backend, vertices, ProposeTurns{mesh.view(), tolerancePx, proposals, bids});
    forEach(backend, vertices, TurnEdges{mesh.view().fans, proposals, bids, mesh.faces});
    mesh.relink();
}

}  // namespace

EdgeLimits edgeLimits(float faceAreaPx, int level) {
    // Over twice apart, so the halves of a cut edge are not collapsed again.
    constexpr float kShortest = 0.7f, kLongest = 1.5f;
    const float edgePx = std::sqrt(faceAreaPx * 4 / std::sqrt(3.0f));
    // The tolerance does not grow with the level: what a coarse scale removed, a fine one might not find
    // again.
    constexpr float kTolerance = 0.08f;
    return {kShortest * edgePx * float(1 << level), kLongest * edgePx * float(1 << level),
            kTolerance * edgePx};
}

void decimate(WorkMesh& mesh, const EdgeLimits& limits) {
    constexpr int kLeastPart = 30;  // A pass that takes less of the vertices is not worth another.
    for (int pass = 0; pass < kCollapsePasses; ++pass) {
        const int before = mesh.vertexCount();
        surface::collapseEdges(mesh.backend(), ShortEdges{mesh.view(), limits, pass}, mesh.view().fans,
                               before, kCollapseRounds, mesh.faces);
        mesh.compact();
        if (before - mesh.vertexCount() <= before / kLeastPart) return;
    }
}

void subdivide(WorkMesh& mesh, const EdgeLimits& limits, const Survey& survey) {
    for (int pass = 0; pass < kCutPasses; ++pass) {
        // Each pass halves the longest edges. Those that are a little too long are cut only once.
        constexpr float kLeeway = 1.2f;
        if (!cutOnce(mesh, limits.longestPx * (pass == 0 ? 1 : kLeeway))) return;
        survey.measurePixels(mesh);
    }
}

void evenOut(WorkMesh& mesh, const EdgeLimits& limits) {
    for (int pass = 0; pass < kEveningPasses; ++pass) {
        turnEdges(mesh, limits.tolerancePx);
        Buffer<Vec3f> targets(mesh.backend(), mesh.positions.size());
        forEach(mesh.backend(), mesh.vertexCount(),
                SlideVertices{mesh.view(), limits.tolerancePx / 2, targets});
        forbidFlips(mesh, targets);
        mesh.positions = std::move(targets);
    }
}

void openFolds(WorkMesh& mesh) {
    Backend& backend = mesh.backend();
    Buffer<std::uint8_t> folded(backend, mesh.positions.size());
    Buffer<Vec3f> targets(backend, mesh.positions.size());
    for (int pass = 0; pass < kFoldPasses; ++pass) {
        Counter folds(backend);
        folded.fillBytes(0);
        forEach(backend, mesh.vertexCount(),
                MarkFolds{mesh.view(), faceNormals(backend, mesh.positions, mesh.faces), folded, folds});
        if (folds.read() == 0) return;
        forEach(backend, mesh.vertexCount(), OpenFolds{mesh.view(), folded, targets});
        std::swap(mesh.positions, targets);
    }
}

Buffer<Vec4f> faceNormals(Backend& backend, Span<const Vec3f> positions, Span<const Vec3i> faces) {
    Buffer<Vec4f> normals(backend, faces.size);
    forEach(backend, faces.count(), FaceNormals{positions, faces, normals});
    return normals;
}

void forbidFlips(const WorkMesh& mesh, Span<Vec3f> targets) {
    Backend& backend = mesh.backend();
    Buffer<std::uint8_t> held(backend, targets.size);
    held.fillBytes(0);
    // Holding one vertex back can flip the next face, but seldom more than a few times over.
    constexpr int kMostRounds = 16;
    for (int round = 0; round < kMostRounds; ++round) {
        Counter flips(backend);
        forEach(backend, mesh.faces.count(), MarkFlips{mesh.positions, targets, mesh.faces, held, flips});
        if (flips.read() == 0) return;
        forEach(backend, targets.count(), HoldBack{mesh.positions, held, targets});
    }
}

}  // namespace maquette::refine
