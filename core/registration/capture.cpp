#include "core/registration/capture.h"

#include "core/base/statistics.h"
#include "core/surface/samples.h"

namespace maquette::registration {
namespace {

constexpr int kMostPoints = 2'000'000;  ///< Some twenty for each cell of the finest level that is searched.

/// Grids come in octaves, so that many links can share one.
int octaveOf(float cell, Grid kind) {
    return int(std::lround(std::log2(kind == Grid::Fine ? cell / align::kFineCells : cell)));
}

/// A plane has nearly all of each ring in the middle bin of the rises.
bool isFlat(const align::Descriptor& descriptor) {
    constexpr int kLevelBin = align::kRiseBins / 2;
    constexpr int kNearlyAll = 240;  // Bins hold roots of shares, so this is nine tenths.
    for (int ring = 0; ring < align::kRings; ++ring)
        if (descriptor.bins[ring * align::kRingBins + kLevelBin] < kNearlyAll) return false;
    return true;
}

}  // namespace

Capture::Capture(Backend& backend, const DeviceCloud& cloud, bool measured)
    : isMeasured(measured), backend_(&backend) {
    const std::vector<Vec3f> positions = cloud.positions.download(), normals = cloud.normals.download();
    const std::vector<float> footprints = cloud.footprints.download(), weights = cloud.weights.download();
    const std::size_t count = positions.size();
    const surface::CloudView view{.positions = {positions.data(), count},
                                  .normals = {normals.data(), count},
                                  .footprints = {footprints.data(), count},
                                  .weights = {weights.data(), count}};
    const float kept = minOf(1.0f, float(kMostPoints) / float(count + 1));
    align::ScanPoints points;
    std::vector<float> sizes;
    Random random(0);
    for (int i = 0; i < int(count); ++i) {
        if (random.uniform() >= kept || !view.usable(i)) continue;
        points.positions.push_back(positions[i]);
        points.normals.push_back(normals[i]);
        sizes.push_back(footprints[i]);
    }
    const Vec3f centre = medianPoint(thinned(points.positions, align::kMedianSamples));
    for (Vec3f& position : points.positions) position -= centre;
    middle = centre.as<double>();
    const float cell = align::cellSizeFor(points.positions, align::kCoarseCells);
    if (!(cell > 0)) return;
    align::dropStrays(points, cell);
    if (std::ssize(align::thin(thinned(points.positions, align::kMedianSamples), {}, cell).positions) <
        kFewestCells)
        return;

    constexpr float kFewestSpacings = 2;  // Four points in a cell.
    points_ = std::move(points);
    radius = radiusHolding(thinned(points_.positions, align::kMedianSamples), Vec3f{}, 0.5);
    footprint = median(thinned(sizes, align::kMedianSamples));
    spacing_ = footprint / std::sqrt(kept);
    std::vector<Vec3f> facings = thinned(grid(octaveOf(cell, Grid::Fine)).normals, align::kMedianSamples);
    for (Vec3f& facing : facings) facing = normalized(facing);
    ground_ = Ground(facings);
    wholeLevel = levelOfCell(cell);
    finestLevel = minOf(wholeLevel, levelOfCell(kFewestSpacings * spacing_));
    ownLevel = maxOf(finestLevel, levelOfCell(cell * std::sqrt(ground_.tellingShare())));
}

const align::Thinned& Capture::grid(int octave) {
    if (const auto found = grids_.find(octave); found != grids_.end()) return found->second;
    align::Thinned cells = align::thin(points_.positions, points_.normals, std::exp2(float(octave)));
    cells.cellOfPoint = std::vector<int>();
    return grids_[octave] = std::move(cells);
}

const align::Landmarks& Capture::landmarks(int level) {
    constexpr int kMostLandmarks = 12'000;
    if (const auto found = landmarks_.find(level); found != landmarks_.end()) return found->second;
    const float cell = cellOfLevel(level);
    align::Thinned cells = align::thin(grid(octaveOf(cell, Grid::Fine)).positions, {}, cell);
    for (Vec3f& position : cells.positions) position *= 1 / cell;
    align::Surface coarse(*backend_, align::PointTree(cells.positions));
    align::fitNormals(*backend_, coarse, {});
    const align::Landmarks all = align::describeSurface(*backend_, coarse, 1, kMostLandmarks);
    const std::vector<align::Landmark> allPlaces = all.places.download();
    const std::vector<align::Descriptor> allDescriptors = all.descriptors.download();
    std::vector<align::Landmark> places;
    std::vector<align::Descriptor> descriptors;
    for (std::size_t i = 0; i < allPlaces.size(); ++i) {
        if (isFlat(allDescriptors[i])) continue;
        places.push_back(allPlaces[i]);
        descriptors.push_back(allDescriptors[i]);
    }
    return landmarks_[level] = {{*backend_, places}, {*backend_, descriptors}};
}

float Capture::spacingOn(float cell, Grid kind) const {
    return maxOf(std::exp2(float(octaveOf(cell, kind))), spacing_);
}

const align::Surface& Capture::surface(float cell, Grid kind) {
    // Normals that cancel are those of both faces of a thin part, or of noise.
    constexpr float kLeastMeanNormal = 0.5f;
    const int octave = octaveOf(cell, kind);
    if (const auto found = surfaces_.find(octave); found != surfaces_.end()) return found->second;
    const align::Thinned& cells = grid(octave);
    std::vector<Vec3f> positions, normals;
    for (std::size_t i = 0; i < cells.positions.size(); ++i) {
        if (norm(cells.normals[i]) < kLeastMeanNormal * cells.counts[i]) continue;
        positions.push_back(cells.positions[i]);
        normals.push_back(normalized(cells.normals[i]));
    }
    const align::PointTree tree(positions);
    align::Surface made(*backend_, tree);
    made.normals.upload(tree.inOrder(normals));
    made.spacings.upload(std::vector<float>(positions.size(), spacingOn(cell, kind)));
    return surfaces_[octave] = std::move(made);
}

align::SurfaceView Capture::probes(float cell, Grid kind) {
    const auto [entry, isNew] = probes_.try_emplace(octaveOf(cell, kind));
    if (!isNew) return entry->second.view();
    const align::Surface& whole = surface(cell, kind);
    const std::vector<Vec3f> allPoints = whole.points.download(), allNormals = whole.normals.download();
    std::vector<Vec3f> points, normals;
    Random random(0);
    for (std::size_t i = 0; i < allPoints.size(); ++i) {
        if (ground_.holds(allNormals[i]) && random.uniform() >= ground_.keptShare()) continue;
        points.push_back(allPoints[i]);
        normals.push_back(allNormals[i]);
    }
    entry->second.points = {*backend_, points};
    entry->second.normals = {*backend_, normals};
    return entry->second.view();
}

}  // namespace maquette::registration
