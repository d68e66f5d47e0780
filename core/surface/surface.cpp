// `sort_samples` gives each sample the level whose cell suits its footprint and deviation. `build_volume`
// sums them into clusters, and lays bricks around those. `solve_level` corrects the coarser level's distance
// near the samples, so a gap inherits its surface from the first level that spans it. `contour`, `trim` and
// `fair` make the mesh. Samples are sorted and gathered, never splatted, and atomics only count, add integers
// or join sets, so the bytes repeat.
//
// A vertex stays if samples that face its way lie near it, and few depth maps see through it; if samples in
// its plane surround it; or if it belongs to a closed gap that is hardly seen through. The last two reach as
// far as `mesh.max_hole`, or as `mesh.max_bare` where two cameras faced the place and nothing hid it. An open
// border, such as a skyline, is not extended.
#include "core/surface/surface.h"

#include "core/base/error.h"
#include "core/base/launch.h"
#include "core/base/snapshot.h"
#include "core/surface/bricks.h"
#include "core/surface/fairing.h"
#include "core/surface/surface_tiles.h"

namespace maquette {
namespace {

using surface::Adjacency;
using surface::TrimmedMesh;

[[noreturn]] void throwNoSurface(bool cropped) {
    throw Error({.code = "no_surface",
                 .subject = "mesh",
                 .cause = cropped ? "the points inside the crop box form no surface"
                                  : "the points are too few or too scattered to form a surface",
                 .remedy = cropped ? "Enlarge the crop box, or undo it."
                                   : "Capture the subject from more viewpoints, with more overlap.",
                 .fault = Fault::Job});
}

DeviceMesh dressed(Backend& backend, const TrimmedMesh& source, const Adjacency& adjacency) {
    const int vertices = source.positions.count();
    DeviceMesh mesh{source.positions.clone(), Buffer<Vec3f>(backend, vertices),
                    Buffer<Rgba8>(backend, vertices), source.faces.clone(), Buffer<float>(backend, vertices)};
    forEach(backend, vertices, surface::VertexNormals{adjacency, mesh.positions, mesh.normals});
    forEach(backend, vertices, surface::DescribeVertices{source.evidence, mesh.colors, mesh.deviations});
    return mesh;
}

std::shared_ptr<const Snapshot> snapshotOf(Backend& backend, const DeviceMesh& mesh) {
    auto snapshot = std::make_shared<Snapshot>();
    snapshot->kind = "mesh";
    snapshot->add(backend, "positions", mesh.positions.span());
    snapshot->add(backend, "normals", mesh.normals.span());
    snapshot->add(backend, "colors", mesh.colors.span());
    snapshot->add(backend, "faces", mesh.faces.span());
    return snapshot;
}

std::shared_ptr<const Snapshot> snapshotOf(Backend& backend, const TrimmedMesh& mesh) {
    return snapshotOf(backend,
                      dressed(backend, mesh, Adjacency(backend, mesh.positions.count(), mesh.faces)));
}

}  // namespace

struct SurfaceSolver::Work {
    surface::SortedSamples samples;
    surface::Volume volume;
    int level = 0;  ///< The last that was solved.
    surface::Contour contour;
    TrimmedMesh trimmed;
    std::optional<TileBox> box;  ///< Of a tile.
    TileContour tile;
    std::optional<surface::Testimony> testimony;  ///< Of joined tiles.
};

SurfaceSolver::SurfaceSolver(Backend& backend, const DeviceCloud& cloud, const std::vector<DepthView>& views,
                             const SurfaceOptions& options)
    : backend_(backend),
      cloud_(&cloud),
      views_(backend, views),
      options_(options),
      work_(std::make_unique<Work>()) {
    validate(options_.settings());
    const std::size_t count = cloud.positions.size();
    require(cloud.normals.size() == count && cloud.colors.size() == count &&
                cloud.footprints.size() == count && cloud.weights.size() == count &&
                (cloud.deviations.empty() || cloud.deviations.size() == count),
            "a cloud's arrays have the same length");
}

SurfaceSolver::SurfaceSolver(Backend& backend, surface::Volume part, const TileBox& box,
                             const std::vector<DepthView>& views, const SurfaceOptions& options)
    : backend_(backend),
      views_(backend, views),
      options_(options),
      phase_(part.bricks.empty() ? Phase::Done : Phase::Solve),
      work_(new Work{.volume = std::move(part), .box = box}) {
    work_->level = work_->volume.levelCount();
}

SurfaceSolver::SurfaceSolver(Backend& backend, surface::Contour joined, surface::Testimony testimony,
                             const SurfaceOptions& options)
    : backend_(backend),
      options_(options),
      phase_(Phase::Trim),
      work_(new Work{.contour = std::move(joined), .testimony = std::move(testimony)}) {}

SurfaceSolver::~SurfaceSolver() = default;

TileContour SurfaceSolver::takeTile() {
    return std::move(work_->tile);
}

StepRecord SurfaceSolver::step(Watch watch) {
    require(!finished(), "a finished solver is not stepped");
    switch (phase_) {
    case Phase::Sort: return sort();
    case Phase::Allocate: return allocate();
    case Phase::Solve: return solve(watch);
    case Phase::Contour: return contour();
    case Phase::Weigh: return weigh(watch);
    case Phase::Trim: return trim(watch);
    default: return fair(watch);
    }
}

StepRecord SurfaceSolver::sort() {
    work_->samples = surface::sortSamples(backend_, *cloud_, views_, options_);
    const int used = work_->samples.levelStarts.back();
    if (used == 0) throwNoSurface(options_.crop.has_value());
    phase_ = Phase::Allocate;
    return {.phase = "sort_samples",
            .progress = 0.1f,
            .values = {{"samples", used},
                       {"rejected", cloud_->positions.count() - used},
                       {"cell_footprints", work_->samples.sampling.cellFootprints}}};
}

StepRecord SurfaceSolver::allocate() {
    work_->volume = surface::buildVolume(backend_, work_->samples);
    work_->samples = {};
    const surface::Volume& volume = work_->volume;
    if (volume.bricks.empty()) throwNoSurface(options_.crop.has_value());
    work_->level = volume.levelCount();
    phase_ = Phase::Solve;
    return {.phase = "build_volume",
            .progress = 0.2f,
            .values = {{"levels", volume.levelCount()}, {"cells", volume.distances.count()}}};
}

StepRecord SurfaceSolver::solve(Watch watch) {
    surface::Volume& volume = work_->volume;
    const int level = --work_->level;
    surface::solveLevel(backend_, volume, level, surface::tileBricksFor(backend_), views_);
    if (volume.levelStarts[level] == 0) phase_ = Phase::Contour;
    StepRecord record{
        .phase = "solve_level",
        .progress = 0.55f - 0.35f * float(volume.levelStarts[level]) / float(volume.bricks.count()),
        .values = {{"level", level},
                   {"cell_size", volume.grid.cellSize(level)},
                   {"cells", volume.brickCount(level) * surface::kBrickCells}}};
    if (watch == Watch::Snapshots) {
        const surface::Contour coarse = surface::extractContour(backend_, volume, level);
        record.snapshot =
            snapshotOf(backend_, surface::trimContour(backend_, volume, coarse, views_, options_));
    }
    return record;
}

StepRecord SurfaceSolver::contour() {
    work_->contour = surface::extractContour(backend_, work_->volume, work_->level);
    work_->volume.distances = {};
    phase_ = work_->box ? Phase::Weigh : Phase::Trim;
    return {.phase = "contour", .progress = 0.65f, .values = {{"faces", work_->contour.faces.count()}}};
}

StepRecord SurfaceSolver::weigh(Watch watch) {
    const surface::Contour& contour = work_->contour;
    const surface::Testimony testimony =
        surface::testimonyOn(backend_, work_->volume, contour, views_, options_);
    work_->tile = surface::ownPartOf(backend_, work_->volume, contour, testimony, *work_->box);
    phase_ = Phase::Done;
    StepRecord record{
        .phase = "weigh_tile", .progress = 1, .values = {{"faces", work_->tile.shape.faces.size()}}};
    if (watch == Watch::Snapshots)
        record.snapshot = snapshotOf(backend_, surface::trimContour(backend_, contour, testimony, options_));
    return record;
}

StepRecord SurfaceSolver::trim(Watch watch) {
    work_->trimmed = work_->testimony
                         ? surface::trimContour(backend_, work_->contour, *work_->testimony, options_)
                         : surface::trimContour(backend_, work_->volume, work_->contour, views_, options_);
    work_->testimony.reset();
    work_->volume = {};
    work_->contour = {};
    if (work_->trimmed.faces.empty()) throwNoSurface(options_.crop.has_value());
    phase_ = Phase::Fair;
    return {.phase = "trim",
            .progress = 0.85f,
            .values = {{"faces", work_->trimmed.faces.count()}},
            .snapshot = watch == Watch::Snapshots ? snapshotOf(backend_, work_->trimmed) : nullptr};
}

StepRecord SurfaceSolver::fair(Watch watch) {
    TrimmedMesh& trimmed = work_->trimmed;
    const Adjacency adjacency(backend_, trimmed.positions.count(), trimmed.faces);
    surface::fairGaps(backend_, trimmed, adjacency);
    surface::polish(backend_, trimmed.positions, adjacency, options_.smoothing);
    mesh_ = dressed(backend_, trimmed, adjacency);
    work_.reset();
    phase_ = Phase::Done;
    return {.phase = "fair",
            .progress = 1,
            .values = {{"faces", mesh_.faces.count()}, {"vertices", mesh_.positions.count()}},
            .snapshot = watch == Watch::Snapshots ? snapshotOf(backend_, mesh_) : nullptr};
}

}  // namespace maquette
