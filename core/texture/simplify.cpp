// Quadric error (Garland and Heckbert, SIGGRAPH 1997), in rounds. Each vertex proposes its cheapest allowed
// collapse, and the cheapest of those compete, so that no face is changed twice in a round. meshoptimizer is
// not used, since it runs on one host thread.
#include "core/texture/simplify.h"

#include <numeric>
#include <optional>

#include "core/base/launch.h"
#include "core/base/snapshot.h"
#include "core/proximity/even_samples.h"
#include "core/surface/collapse.h"
#include "core/surface/packed.h"
#include "core/texture/simplify_bound.h"

namespace maquette {
namespace {

using surface::Adjacency;
using surface::Slots;

/// The share of the possible collapses, cheapest first, that compete in one round.
constexpr double kRoundShare = 0.35;
/// A bound that may rise does so by this factor, once it undoes more than that share of a round's collapses.
constexpr float kBoundGrowth = 1.2f;
constexpr double kTolerableVetoes = 0.2;
/// Four of these bytes are about -1.5, which is below every cost.
constexpr std::uint8_t kNegativeFloat = 0xbf;

float sizeOf(const DeviceMesh& mesh) {
    if (mesh.positions.empty()) return 0;
    const auto [low, high] = proximity::extentOf(mesh.positions.download());
    return norm(high - low);
}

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

}  // namespace

SimplifySolver::SimplifySolver(Backend& backend, const DeviceMesh& mesh, const SimplifyOptions& options,
                               const SimplifyAims& aims)
    : backend_(backend),
      options_(options),
      mesh_{mesh.positions.clone(), {}, mesh.colors.clone(), mesh.faces.clone(), mesh.deviations.clone()},
      isEven_(aims.isEven),
      pinned_(backend, aims.pinned),
      initialFaces_(mesh.faces.count()) {
    validate(options_.settings());
    if (options.maxError == 0 && aims.firstBound == 0) return;
    highestBound_ = (options.maxError > 0 ? options.maxError : 1) * sizeOf(mesh);
    bound_ = aims.firstBound > 0 ? minOf(aims.firstBound, highestBound_) : highestBound_;
}

void SimplifySolver::start(surface::Fans fans) {
    const int vertexCount = mesh_.positions.count();
    quadrics_ = Buffer<texture::Quadric>(backend_, vertexCount);
    forEach(backend_, vertexCount, texture::StartQuadrics{fans, mesh_.positions, isEven_, quadrics_});
    if (bound_ == 0) return;
    witnesses_ = mesh_.positions.clone();
    heldFaces_ = Buffer<int>(backend_, vertexCount);
    forEach(backend_, vertexCount, texture::PlaceWitnesses{fans, heldFaces_});
    refusedCosts_ = Buffer<float>(backend_, vertexCount);
    refusedCosts_.fillBytes(kNegativeFloat);
}

double SimplifySolver::collapse(const texture::CheapEdges& rule, surface::Fans fans) {
    using Rule = texture::CheapEdges;
    const int count = mesh_.positions.count();
    const auto dropFaces = [this] {
        Slots slots(backend_, mesh_.faces.count());
        forEach(backend_, mesh_.faces.count(), texture::MarkSurvivors{mesh_.faces, slots});
        slots.settle();
        mesh_.faces = packed(mesh_.faces, slots);
        return slots;
    };
    if (bound_ == 0) {
        surface::collapseEdges(backend_, rule, fans, count, /*rounds=*/1, mesh_.faces);
        dropFaces();
        return 0;
    }
    Buffer<surface::Bid> bids(backend_, count);
    Buffer<unsigned> claims(backend_, count), vetoes(backend_, count);
    Buffer<int> winners(backend_, count);
    claims.fillBytes(0xff);
    winners.fillBytes(0xff);
    vetoes.fillBytes(0);
    forEach(backend_, count, surface::PlaceBids<Rule>{rule, bids, claims});
    forEach(backend_, count, surface::DecideBids<Rule>{rule, fans, claims, bids, {}});

    Buffer<texture::WitnessMove> moves(backend_, count);
    Buffer<texture::ObeyVetoes::Sum> total(backend_, 1);
    forEach(backend_, count, texture::MarkWinners{bids, winners});
    forEach(backend_, count,
            texture::AskWitnesses{fans, mesh_.positions, witnesses_, mesh_.faces, rule.collapses, winners,
                                  heldFaces_, bound_, moves, vetoes});
    sumOver(backend_, count, texture::ObeyVetoes{vetoes, rule.collapses, bids, refusedCosts_}, total);

    forEach(backend_, count, surface::ApplyCollapses<Rule>{rule, fans, bids, mesh_.faces});
    const Slots newIndices = dropFaces();
    forEach(backend_, count, texture::MoveWitnesses{moves, vetoes, newIndices, heldFaces_});
    const auto sum = total.downloadOne(0);
    hasRefused_ = hasRefused_ || sum[1] > 0;
    return double(sum[1]) / maxOf(sum[0], 1);
}

bool SimplifySolver::raiseBound() {
    if (!hasRefused_ || bound_ >= highestBound_) return false;
    bound_ = minOf(bound_ * kBoundGrowth, highestBound_);
    refusedCosts_.fillBytes(kNegativeFloat);
    hasRefused_ = false;
    return true;
}

StepRecord SimplifySolver::step(Watch watch) {
    const int vertexCount = mesh_.positions.count();
    const Adjacency fans(backend_, vertexCount, mesh_.faces);
    if (round_++ == 0) start(fans);
    Buffer<surface::Collapse> collapses(backend_, vertexCount);
    Buffer<unsigned> histogram(backend_, texture::kCostBins);
    histogram.fillBytes(0);
    forEach(backend_, vertexCount,
            texture::ProposeCollapses{fans, mesh_.positions, quadrics_, pinned_, refusedCosts_, collapses,
                                      histogram});

    // A collapse takes two faces, and at most every second one wins.
    constexpr double kBidsPerFace = 1.5;
    constexpr double kSpareShare = 0.002;  // Of the budget, so that the last rounds do not crawl.
    const double wanted = kBidsPerFace * (mesh_.faces.count() - budget()) + kSpareShare * budget();
    if (const auto draw = drawFor(histogram.download(), wanted, round_); !draw)
        stuck_ = !raiseBound();
    else if (collapse({*draw, collapses, mesh_.positions, mesh_.colors, quadrics_}, fans) > kTolerableVetoes)
        raiseBound();

    const double faces = mesh_.faces.count();
    StepRecord record{
        .phase = "simplify",
        .progress = finished() ? 1.0f : float((initialFaces_ - faces) / (initialFaces_ - budget())),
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
    slots.settle();
    DeviceMesh result{packed(mesh_.positions, slots), packed(normals, slots), packed(mesh_.colors, slots),
                      mesh_.faces.clone(), packed(mesh_.deviations, slots)};
    forEach(backend_, result.faces.count(), texture::RenumberCorners{slots, result.faces});
    return result;
}

SimplifyError simplifyErrorOf(Backend& backend, const DeviceMesh& full, const DeviceMesh& light) {
    if (light.faces.size() == full.faces.size()) return {.size = sizeOf(full)};
    const proximity::ShapeTree tree(backend, light.positions, light.faces);
    const Adjacency fans(backend, full.positions.count(), full.faces);
    Buffer<unsigned> largest(backend, std::vector{0U});
    Buffer<texture::MeasureDistances::Sum> total(backend, 1);
    sumOver(backend, full.positions.count(),
            texture::MeasureDistances{fans, full.positions, tree.view(), largest}, total);
    const auto sum = total.downloadOne(0);
    return {std::bit_cast<float>(largest.downloadOne(0)), float(sum[0] / sum[1]), sizeOf(full)};
}

}  // namespace maquette
