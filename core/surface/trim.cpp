#include "core/surface/trim.h"

#include "core/base/launch.h"
#include "core/surface/backs.h"
#include "core/surface/packed.h"

namespace maquette::surface {
namespace {

/// For each face 0, or `kNeverDropped` if all its vertices hold or lie in a gap that is closed.
Buffer<int> dropUnsupported(Backend& backend, const Contour& contour, Fans fans,
                            Span<const Evidence> evidence, float finestCell, const SurfaceOptions& options) {
    const int vertices = evidence.count();
    Buffer<int> parents = singletonSets(backend, vertices);
    forEach(backend, contour.faces.count(), JoinGaps{contour.faces, evidence, {parents}});
    Slots slots(backend, vertices);
    forEach(backend, vertices, CountGaps{evidence, parents, slots});
    Buffer<Gap> gaps(backend, slots.settle());
    gaps.fillBytes(0);
    const GapTable table{{parents}, slots, gaps, finestCell};
    forEach(backend, vertices, MeasureGaps{fans, contour.positions, evidence, table});
    Buffer<std::uint8_t> kept(backend, vertices);
    forEach(backend, vertices,
            JudgeVertices{contour.positions, evidence, table, options.maxHoleCells, options.maxBareCells,
                          options.crop.value_or(CropBox{}), options.crop.has_value(), kept});
    Buffer<int> droppedIn(backend, contour.faces.size());
    forEach(backend, droppedIn.count(), DropFaces{contour.faces, kept, droppedIn});
    return droppedIn;
}

void dropUntilManifold(Backend& backend, Fans fans, int vertices, Span<int> droppedIn) {
    Buffer<int> lastChange(backend, std::vector{0});
    for (int round = 1; lastChange.downloadOne(0) == round - 1; ++round)
        forEach(backend, vertices, RepairVertices{fans, round, droppedIn, lastChange});
}

TrimmedMesh keepLargePieces(Backend& backend, const Contour& contour, const Buffer<Evidence>& evidence,
                            Span<const int> droppedIn, float minShare) {
    const int vertices = evidence.count(), faces = contour.faces.count();
    Buffer<int> parents = singletonSets(backend, vertices), sizes(backend, vertices + 1);
    sizes.fillBytes(0);
    forEach(backend, faces, JoinPieces{contour.faces, droppedIn, {parents}});
    forEach(backend, ceilDiv(vertices, MeasurePieces::kRun), MeasurePieces{evidence, {parents}, sizes});
    Slots faceSlots(backend, faces), vertexSlots(backend, vertices);
    forEach(backend, faces,
            CountSurvivors{contour.faces, droppedIn, sizes, {parents}, minShare, faceSlots, vertexSlots});
    vertexSlots.settle();
    faceSlots.settle();
    return {packed(contour.positions, vertexSlots), packed(evidence, vertexSlots),
            packedFaces(contour.faces, faceSlots, vertexSlots)};
}

/// Also gives the faces that `dropUnsupported` drops.
std::pair<Testimony, Buffer<int>> hear(Backend& backend, const Volume& volume, const Contour& contour,
                                       Fans fans, Span<const DepthView> views,
                                       const SurfaceOptions& options) {
    const Buffer<int> chosen = chooseViews(backend, views, contour.positions);
    Buffer<Evidence> evidence(backend, contour.positions.size());
    forEach(backend, evidence.count(),
            WeighVertices{volume.view(),
                          {views, chosen},
                          fans,
                          contour.positions,
                          contour.homes,
                          options.maxHoleCells,
                          options.maxBareCells,
                          evidence});
    Buffer<int> droppedIn =
        dropUnsupported(backend, contour, fans, evidence, volume.grid.finestCell, options);
    Buffer<Vec2f> sides = countSides(backend, contour, fans, evidence, views, droppedIn);
    return {Testimony{std::move(evidence), std::move(sides), volume.grid.finestCell}, std::move(droppedIn)};
}

TrimmedMesh dropTheRest(Backend& backend, const Contour& contour, Fans fans, const Testimony& testimony,
                        Span<int> droppedIn, const SurfaceOptions& options) {
    forEach(backend, droppedIn.count(),
            DropBackFaces{contour.faces, testimony.evidence, testimony.sides, droppedIn});
    dropUntilManifold(backend, fans, contour.positions.count(), droppedIn);
    return keepLargePieces(backend, contour, testimony.evidence, droppedIn, options.minPieceShare);
}

}  // namespace

TrimmedMesh trimContour(Backend& backend, const Volume& volume, const Contour& contour,
                        Span<const DepthView> views, const SurfaceOptions& options) {
    const Adjacency adjacency(backend, contour.positions.count(), contour.faces);
    auto [testimony, droppedIn] = hear(backend, volume, contour, adjacency, views, options);
    return dropTheRest(backend, contour, adjacency, testimony, droppedIn, options);
}

Testimony testimonyOn(Backend& backend, const Volume& volume, const Contour& contour,
                      Span<const DepthView> views, const SurfaceOptions& options) {
    const Adjacency adjacency(backend, contour.positions.count(), contour.faces);
    return hear(backend, volume, contour, adjacency, views, options).first;
}

TrimmedMesh trimContour(Backend& backend, const Contour& contour, const Testimony& testimony,
                        const SurfaceOptions& options) {
    const Adjacency adjacency(backend, contour.positions.count(), contour.faces);
    Buffer<int> droppedIn =
        dropUnsupported(backend, contour, adjacency, testimony.evidence, testimony.finestCell, options);
    return dropTheRest(backend, contour, adjacency, testimony, droppedIn, options);
}

}  // namespace maquette::surface
