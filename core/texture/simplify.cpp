#include "core/texture/simplify.h"

#include <numeric>
#include <optional>

#include "core/base/launch.h"
#include "core/base/snapshot.h"
#include "core/surface/collapse.h"
#include "core/texture/simplify_kernels.h"

namespace maquette {
namespace {

using surface::Adjacency;
using surface::Slots;

/// The share of the possible collapses, cheapest first, that compete in one round.
constexpr double kRoundShare = 0.35;

/// Admits `wanted` collapses, or the round's share if that is fewer. Nothing if there are none.
std::optional<texture::CollapseDraw> drawFor(const std::vector<unsigned>& histogram, double wanted,
                                             int round) {
    const double total = std::accumulate(histogram.begin(), histogram.end(), 0.0);
    if (total == 0) return std::nullopt;
    double left = minOf(wanted, std::ceil(kRoundShare * total));
    int bin = 0;
    for (; left > histogram[bin]; ++bin) left -= histogram[bin];
    return texture::CollapseDraw{round, bin, float(left / histogram[bin])};
}

template <class T>
Buffer<T> packed(Backend& backend, const Buffer<T>& source, const Slots& slots, int count) {
    if (source.empty()) return {};
    Buffer<T> target(backend, count);
    forEach(backend, source.count(), surface::Pack<T>{source, slots, target});
    return target;
}

}  // namespace

SimplifySolver::SimplifySolver(Backend& backend, const DeviceMesh& mesh, const SimplifyOptions& options)
    : backend_(backend),
      options_(options),
      mesh_{mesh.positions.clone(), {}, mesh.colors.clone(), mesh.faces.clone(), mesh.deviations.clone()},
      initialFaces_(mesh.faces.count()) {
    validate(options_.settings());
}

StepRecord SimplifySolver::step(Watch watch) {
    const int vertexCount = mesh_.positions.count();
    const Adjacency fans(backend_, vertexCount, mesh_.faces);
    if (round_++ == 0) {
        quadrics_ = Buffer<texture::Quadric>(backend_, vertexCount);
        forEach(backend_, vertexCount, texture::StartQuadrics{fans, mesh_.positions, quadrics_});
    }
    Buffer<surface::Collapse> collapses(backend_, vertexCount);
    Buffer<unsigned> histogram(backend_, texture::kCostBins);
    histogram.fillBytes(0);
    forEach(backend_, vertexCount,
            texture::ProposeCollapses{fans, mesh_.positions, quadrics_, collapses, histogram});

    // A collapse takes two faces, and at most every second one wins.
    const double wanted = 1.5 * (mesh_.faces.count() - options_.maxFaces) + 0.002 * options_.maxFaces;
    const auto draw = drawFor(histogram.download(), wanted, round_);
    stuck_ = !draw;
    if (draw) {
        const texture::CheapEdges rule{*draw, collapses, mesh_.positions, mesh_.colors, quadrics_};
        surface::collapseEdges(backend_, rule, fans, vertexCount, /*rounds=*/1, mesh_.faces);
        Slots slots(backend_, mesh_.faces.count());
        forEach(backend_, mesh_.faces.count(), texture::MarkSurvivors{mesh_.faces, slots});
        mesh_.faces = packed(backend_, mesh_.faces, slots, slots.settle());
    }

    const double faces = mesh_.faces.count();
    StepRecord record{
        .phase = "simplify",
        .progress = finished() ? 1.0f : float((initialFaces_ - faces) / (initialFaces_ - options_.maxFaces)),
        .values = {{"faces", faces}}};
    if (watch != Watch::Snapshots) return record;
    const DeviceMesh now = mesh();
    const auto snapshot = std::make_shared<Snapshot>(Snapshot{.kind = "mesh"});
    snapshot->add(backend_, "positions", now.positions.span());
    snapshot->add(backend_, "normals", now.normals.span());
    snapshot->add(backend_, "colors", now.colors.span());
    snapshot->add(backend_, "faces", now.faces.span());
    record.snapshot = snapshot;
    return record;
}

DeviceMesh SimplifySolver::mesh() const {
    const int vertexCount = mesh_.positions.count();
    const Adjacency fans(backend_, vertexCount, mesh_.faces);
    Buffer<Vec3f> normals(backend_, vertexCount);
    forEach(backend_, vertexCount, surface::VertexNormals{fans, mesh_.positions, normals});
    Slots slots(backend_, vertexCount);
    forEach(backend_, vertexCount, texture::MarkUsedVertices{fans, slots});
    const int used = slots.settle();
    DeviceMesh result{packed(backend_, mesh_.positions, slots, used), packed(backend_, normals, slots, used),
                      packed(backend_, mesh_.colors, slots, used), mesh_.faces.clone(),
                      packed(backend_, mesh_.deviations, slots, used)};
    forEach(backend_, result.faces.count(), texture::RenumberCorners{slots, result.faces});
    return result;
}

DeviceMesh simplified(Backend& backend, const DeviceMesh& mesh, const SimplifyOptions& options) {
    SimplifySolver solver(backend, mesh, options);
    solver.runToEnd();
    return solver.mesh();
}

}  // namespace maquette
