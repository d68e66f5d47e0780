// The mesh is never stitched, so folds, overlaps and ragged rims do no harm. `stand` drops crumbs and finds
// the floor. `fill_level` gives each node of a grid its generalised winding number, from coarse to fine.
// `contour` runs marching cubes at a half and keeps the largest piece, and `judge` measures that against the
// mesh.
#include "core/solid/solid.h"

#include <numeric>

#include "core/base/color.h"
#include "core/base/launch.h"
#include "core/base/snapshot.h"
#include "core/base/statistics.h"
#include "core/base/transform.h"
#include "core/mend/parts.h"
#include "core/proximity/even_samples.h"
#include "core/solid/judge.h"
#include "core/solid/stand.h"

namespace maquette {
namespace {

using solid::Lattice;

/// A piece with less of the largest one's area is a crumb, which must not stretch the grid or tilt the floor.
constexpr double kCrumbShare = 0.01;
/// Of cells along the longest side. With fewer than the least, a coarse mesh would lose its corners.
constexpr float kLeastCells = 128, kMostCells = 1024, kFewestAsked = 16;
/// A node takes five bytes.
constexpr float kMostNodes = 64e6f;
/// Slicers slow down beyond a million faces, and a cell's worth of area gives up to three.
constexpr double kMostFaces = 1e6, kFacesPerCell = 3;
/// Cells of this many edges give about as many faces as the mesh has.
constexpr float kEdgesInCell = 1.2f;
constexpr int kCoarsestNodes = 24, kSamples = 20'000;

/// Keeps the faces that are wanted, and the vertices that they use.
template <class IsWanted>
void keepFaces(Geometry& mesh, const IsWanted& isWanted) {
    std::vector<int> faces, vertices;
    for (int face = 0; face < int(mesh.faces.size()); ++face)
        if (isWanted(mesh.faces[face])) faces.push_back(face);
    if (faces.size() < mesh.faces.size()) mesh = mend::partOf(mesh, faces, vertices);
}

/// Returns the area that is left.
double dropCrumbs(Geometry& mesh) {
    const std::vector<int> pieces = mend::piecesOf(mesh.positions.size(), mesh.faces);
    std::vector<double> areas(mesh.positions.size() + 1);
    for (const Vec3i face : mesh.faces)
        areas[pieces[face.x]] += norm(mend::areaVectorOf(mesh.positions, face)) / 2;
    const double least = kCrumbShare * std::ranges::max(areas);
    keepFaces(mesh, [&](Vec3i face) { return areas[pieces[face.x]] > least; });
    return std::accumulate(areas.begin(), areas.end(), 0.0,
                           [least](double sum, double area) { return area > least ? sum + area : sum; });
}

/// Moves the positions themselves, not the origin.
void move(Geometry& shape, const Similarity& newFromOld) {
    const Vec3d origin = std::exchange(shape.origin, {});
    for (Vec3f& position : shape.positions)
        position = (newFromOld * (origin + position.as<double>())).as<float>();
    for (Vec3f& normal : shape.normals) normal = newFromOld.rotation.as<float>() * normal;
    for (float& deviation : shape.deviations) deviation *= float(newFromOld.scale);
}

/// With a floor, the lowest nodes lie half a cell under it.
Lattice latticeFor(const Geometry& mesh, double area, bool hasFloor, int resolution) {
    constexpr float kMarginCells = 1.37f;  // Not whole, so that a flat side does not pass through nodes.
    proximity::Extent extent = proximity::extentOf(mesh.positions);
    if (hasFloor) extent.low.z = 0;
    const Vec3f sides = extent.high - extent.low;
    const float edge = quantile(thinned(mesh.faces, kSamples), 0.5, [&](Vec3i face) {
        return std::sqrt(norm(mend::areaVectorOf(mesh.positions, face)));
    });
    const float natural = maxOf(kEdgesInCell * edge, float(std::sqrt(kFacesPerCell * area / kMostFaces)));
    const float cells = resolution > 0 ? maxOf(float(resolution), kFewestAsked)
                                       : clampTo(extent.longestSide() / natural, kLeastCells, kMostCells);
    const float cell =
        maxOf(extent.longestSide() / cells, std::cbrt(sides.x / kMostNodes) * std::cbrt(sides.y * sides.z));
    Lattice lattice{extent.low - Vec3f{1, 1, 1} * (kMarginCells * cell), cell};
    if (hasFloor) lattice.origin.z = -cell / 2;
    for (int axis = 0; axis < 3; ++axis)
        lattice.size[axis] = int((extent.high[axis] - lattice.origin[axis]) / cell) + 3;
    return lattice;
}

Vec3f meanColorOf(const Geometry& mesh) {
    const std::vector<Rgba8> colors = thinned(mesh.colors, kSamples);
    Vec3i sum;
    for (const Rgba8 color : colors) sum += Vec3i{color.r, color.g, color.b};
    return colors.empty() ? toFloats(plainGrey()) : sum.as<float>() / float(colors.size());
}

}  // namespace

struct SolidSolver::Work {
    Geometry mesh, samples;
    SolidFrame frame;
    bool hasFloor = false;
    std::vector<Lattice> lattices;  ///< Those still to fill, the finest first.

    DeviceMesh onDevice;
    Vec3f meanColor;
    std::optional<proximity::ShapeTree> tree;
    Buffer<solid::Dipole> dipoles;
    solid::FieldLevel level;
    solid::Skin skin;

    [[nodiscard]] solid::Winding winding() const { return {tree->view(), dipoles, hasFloor}; }
    [[nodiscard]] solid::Skin skinNow(Backend& backend) const {
        return skinOf(backend, winding(), level,
                      {onDevice.faces, onDevice.colors, onDevice.deviations, meanColor});
    }

    void index(Backend& backend) {
        onDevice = {.positions = Buffer<Vec3f>(backend, mesh.positions),
                    .colors = Buffer<Rgba8>(backend, mesh.colors),
                    .faces = Buffer<Vec3i>(backend, mesh.faces),
                    .deviations = Buffer<float>(backend, mesh.deviations)};
        meanColor = meanColorOf(mesh);
        const std::vector<int>& levels = tree.emplace(backend, onDevice.positions, onDevice.faces).levels();
        dipoles = Buffer<solid::Dipole>(backend, levels.back());
        for (int row = int(levels.size()) - 2; row >= 0; --row)
            forEach(backend, levels[row + 1] - levels[row],
                    solid::SumDipoles{tree->view(), levels[row], dipoles});
    }
};

SolidSolver::SolidSolver(Backend& backend, Geometry mesh, const SolidFrame& frame,
                         const SolidOptions& options)
    : backend_(backend),
      options_(options),
      work_(std::make_unique<Work>(Work{.mesh = std::move(mesh), .frame = frame})) {
    validate(options_.settings());
}

SolidSolver::~SolidSolver() = default;

StepRecord SolidSolver::step(Watch watch) {
    switch (phase_) {
    case Phase::Stand: return stand(watch);
    case Phase::Fill: return fill(watch);
    case Phase::Contour: return contour(watch);
    default: return judge(watch);
    }
}

StepRecord SolidSolver::stand(Watch watch) {
    Work& work = *work_;
    Geometry& mesh = work.mesh;
    mesh.normals.clear();
    move(mesh, work.frame.modelFromWorld);
    work.samples = proximity::evenSamples(solid::measuredPartOf(mesh), kSamples);
    const double area = dropCrumbs(mesh);
    if (!(area > 0) || !std::isfinite(area)) solid::refuseSheet("the model has no surface");

    const std::optional<Rigid3d> stand =
        options_.flatBase ? solid::findStand(mesh, work.frame.hasGround) : std::nullopt;
    work.hasFloor = stand.has_value();
    // Floats are finest around the middle.
    const proximity::Extent extent = proximity::extentOf(mesh.positions);
    Similarity shapeFromModel{.rotation = stand.value_or(Rigid3d{}).rotation};
    shapeFromModel.translation = -(shapeFromModel * ((extent.low + extent.high) / 2).as<double>());
    if (stand) shapeFromModel.translation.z = stand->translation.z;
    move(mesh, shapeFromModel);
    move(work.samples, shapeFromModel);
    body_.worldFromShape = inverse(shapeFromModel * work.frame.modelFromWorld);
    // What lies under the floor would come back above it, in the mirror.
    const std::vector<Vec3f>& p = mesh.positions;
    if (stand) keepFaces(mesh, [&](Vec3i face) { return p[face.x].z + p[face.y].z + p[face.z].z > 0; });
    if (mesh.faces.empty()) solid::refuseSheet("the model is flat");

    work.lattices = {latticeFor(mesh, area, work.hasFloor, options_.resolution)};
    const auto longest = [](Vec3i size) { return maxOf(size.x, maxOf(size.y, size.z)); };
    do work.lattices.push_back(work.lattices.back().coarser());
    while (longest(work.lattices.back().size) > kCoarsestNodes);
    figures_.cellSize = work.lattices.front().cell;
    work.index(backend_);
    phase_ = Phase::Fill;
    return {.phase = "stand",
            .progress = 0.1f,
            .values = {{"faces", mesh.faces.size()}, {"has_floor", work.hasFloor ? 1 : 0}},
            .snapshot = watch == Watch::Snapshots ? snapshotOf(mesh) : nullptr};
}

StepRecord SolidSolver::fill(Watch watch) {
    Work& work = *work_;
    const Lattice lattice = work.lattices.back();
    work.lattices.pop_back();
    work.level = fillLevel(backend_, work.winding(), lattice, work.level, work.lattices.empty());
    if (work.lattices.empty()) phase_ = Phase::Contour;
    StepRecord record{.phase = "fill_level",
                      .progress = 0.1f + 0.6f * square(float(figures_.cellSize) / lattice.cell),
                      .values = {{"cell_size", lattice.cell}, {"cells", lattice.count()}}};
    if (watch == Watch::None) return record;
    solid::Skin skin = work.skinNow(backend_);
    if (watch == Watch::Snapshots) record.snapshot = snapshotOf(skin.shape);
    record.values.emplace_back("faces", skin.shape.faces.size());
    record.values.emplace_back("volume", solid::keepLargestPiece(skin));
    return record;
}

StepRecord SolidSolver::contour(Watch watch) {
    Work& work = *work_;
    work.skin = work.skinNow(backend_);
    work.level = {};
    figures_.volume = solid::keepLargestPiece(work.skin);
    if (!(figures_.volume > 0))
        solid::refuseSheet("the model encloses nothing: it is a sheet, or faces inward");
    phase_ = Phase::Judge;
    return {.phase = "contour",
            .progress = 0.9f,
            .values = {{"faces", work.skin.shape.faces.size()}, {"volume", figures_.volume}},
            .snapshot = watch == Watch::Snapshots ? snapshotOf(work.skin.shape) : nullptr};
}

StepRecord SolidSolver::judge(Watch watch) {
    solid::measureSolid(backend_, work_->skin, work_->samples, work_->hasFloor, figures_);
    solid::requireLikeness(figures_);
    Geometry& shape = body_.shape = std::move(work_->skin.shape);
    if (options_.paintInvented) shape.colors = markedColors(std::move(shape.colors), shape.deviations);
    work_.reset();
    phase_ = Phase::Done;
    return {.phase = "judge",
            .progress = 1,
            .values = {{"volume", figures_.volume},
                       {"invented", figures_.invented},
                       {"left_out", figures_.leftOut}},
            .snapshot = watch == Watch::Snapshots ? snapshotOf(shape) : nullptr};
}

std::shared_ptr<const Snapshot> SolidSolver::snapshotOf(Geometry shape) const {
    move(shape, body_.worldFromShape);
    const auto snapshot = std::make_shared<Snapshot>(Snapshot{.kind = "solid"});
    snapshot->add(backend_, "positions", shape.positions);
    snapshot->add(backend_, "colors", markedColors(std::move(shape.colors), shape.deviations));
    snapshot->add(backend_, "faces", shape.faces);
    return snapshot;
}

std::vector<Warning> SolidSolver::warnings() const {
    return solid::warningsOf(figures_);
}

std::vector<Rgba8> markedColors(std::vector<Rgba8> colors, const std::vector<float>& deviations) {
    for (std::size_t i = 0; i < minOf(colors.size(), deviations.size()); ++i)
        if (deviations[i] < 0) colors[i] = kInventedColor;
    return colors;
}

}  // namespace maquette
