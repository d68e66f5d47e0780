#include "core/surface/trim.h"

#include "core/base/launch.h"
#include "core/surface/backs.h"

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

TrimmedMesh keepLargePieces(Backend& backend, const Contour& contour, Span<const Evidence> evidence,
                            Span<const int> droppedIn, float minShare) {
    const int vertices = evidence.count(), faces = contour.faces.count();
    Buffer<int> parents = singletonSets(backend, vertices), sizes(backend, vertices + 1);
    sizes.fillBytes(0);
    forEach(backend, faces, JoinPieces{contour.faces, droppedIn, {parents}});
    forEach(backend, ceilDiv(vertices, MeasurePieces::kRun), MeasurePieces{evidence, {parents}, sizes});
    Slots faceSlots(backend, faces), vertexSlots(backend, vertices);
    forEach(backend, faces,
            CountSurvivors{contour.faces, droppedIn, sizes, {parents}, minShare, faceSlots, vertexSlots});
    const int survivors = vertexSlots.settle();
    TrimmedMesh mesh{Buffer<Vec3f>(backend, survivors), Buffer<Evidence>(backend, survivors),
                     Buffer<Vec3i>(backend, faceSlots.settle())};
    forEach(backend, vertices, Pack<Vec3f>{contour.positions, vertexSlots, mesh.positions});
    forEach(backend, vertices, Pack<Evidence>{evidence, vertexSlots, mesh.evidence});
    forEach(backend, faces, PackFaces{contour.faces, faceSlots, vertexSlots, mesh.faces});
    return mesh;
}

}  // namespace

TrimmedMesh trimContour(Backend& backend, const Volume& volume, const Contour& contour,
                        Span<const DepthView> views, const SurfaceOptions& options) {
    const int vertices = contour.positions.count();
    const Adjacency adjacency(backend, vertices, contour.faces);
    const Buffer<int> chosen = chooseViews(backend, views, contour.positions);
    Buffer<Evidence> evidence(backend, vertices);
    forEach(backend, vertices,
            WeighVertices{volume.view(),
                          {views, chosen},
                          adjacency,
                          contour.positions,
                          contour.homes,
                          options.maxHoleCells,
                          options.maxBareCells,
                          evidence});
    Buffer<int> droppedIn =
        dropUnsupported(backend, contour, adjacency, evidence, volume.grid.finestCell, options);
    dropBacks(backend, contour, adjacency, evidence, views, droppedIn);
    dropUntilManifold(backend, adjacency, vertices, droppedIn);
    return keepLargePieces(backend, contour, evidence, droppedIn, options.minPieceShare);
}

}  // namespace maquette::surface
