// The mesh is simplified under a bound that rises only as far as the budget needs, so thin parts stay. It is
// then cut into charts and packed on the host, and its maps are baked on the back end. Each further level has
// a quarter of the faces, maps half as wide and twice the bound.
#include "core/asset/asset.h"

#include "core/asset/baker.h"
#include "core/asset/options.h"
#include "core/asset/scraps.h"
#include "core/base/error.h"
#include "core/base/snapshot.h"
#include "core/mend/parts.h"
#include "core/proximity/even_samples.h"
#include "core/texture/color.h"

namespace maquette {
namespace {

/// The bound on the error starts at this share of a light face's size, which is about what a smooth shape
/// ends with.
constexpr double kFirstBound = 0.05;
/// A band of a map has this many texels, if that gives the fewest bands or more.
constexpr int kBandTexels = 1 << 18, kFewestBands = 8;
/// Where the phases begin in the progress.
constexpr float kUnwrapFrom = 0.35f, kBakeFrom = 0.4f, kOcclusionFrom = 0.7f;

/// Nothing is tidied away that is larger than the bound allows, or from a mesh that is within its budget.
double scrapAreaFor(const Geometry& shape, const AssetGoal& goal, double faceArea) {
    constexpr double kAreaInSquaredBounds = 0.2;  // A scrap then lies within the bound of its middle.
    if (int(shape.faces.size()) <= goal.faces) return 0;
    if (goal.maxError == 0) return faceArea;
    const auto [low, high] = proximity::extentOf(shape.positions);
    return minOf(faceArea, kAreaInSquaredBounds * square(double(goal.maxError) * norm(high - low)));
}

/// glTF and tangent spaces need every normal to have a direction.
void mendNormals(Geometry& mesh) {
    for (Vec3f& normal : mesh.normals)
        if (!(squaredNorm(normal) > 0.5f)) normal = {0, 0, 1};
}

}  // namespace

AssetSolver::AssetSolver(Backend& backend, const Geometry& shape, const BakeSource& source,
                         const AssetGoal& goal)
    : backend_(backend), source_(source), mapSize_(goal.mapSize), isLit_(goal.isLit) {
    require(!shape.faces.empty(), "an asset is made of a mesh");
    const double area = mend::areaOf(shape), faceArea = area / goal.faces;
    asset::Tidied tidied = asset::withoutScraps(shape, goal.pinned, scrapAreaFor(shape, goal, faceArea));
    result_.droppedShare = area > 0 ? tidied.droppedArea / area : 0;
    const Geometry& mesh = tidied.mesh;
    full_ = {{backend, mesh.positions}, {}, {backend, mesh.colors}, {backend, mesh.faces}};
    simplifier_.emplace(
        backend, full_, SimplifyOptions{goal.faces, goal.maxError},
        SimplifyAims{true, float(kFirstBound * std::sqrt(faceArea)), std::move(tidied.pinned)});
    result_.mesh.geometry.origin = shape.origin;
}

AssetSolver::~AssetSolver() = default;

StepRecord AssetSolver::step(Watch watch) {
    if (phase_ == Phase::Simplify) return simplify(watch);
    StepRecord record = phase_ == Phase::Unwrap ? unwrap() : phase_ == Phase::Pack ? pack() : bake();
    if (watch == Watch::Snapshots) record.snapshot = snapshot();
    return record;
}

StepRecord AssetSolver::simplify(Watch watch) {
    StepRecord record{.phase = "simplify", .progress = 1, .values = {{"faces", full_.faces.count()}}};
    if (!simplifier_->finished()) record = simplifier_->step(watch);
    record.progress *= mapSize_ > 0 ? kUnwrapFrom : 1;
    if (!simplifier_->finished()) return record;
    const DeviceMesh light = simplifier_->mesh();
    result_.error = simplifyErrorOf(backend_, full_, light);
    simplifier_.reset();
    full_ = {};
    Geometry& shape = result_.mesh.geometry;
    const Vec3d origin = shape.origin;
    shape = download(light);
    shape.origin = origin;
    mendNormals(shape);
    phase_ = mapSize_ > 0 ? Phase::Unwrap : Phase::Done;
    if (mapSize_ > 0) cutter_.emplace(shape);
    if (watch == Watch::Snapshots && !record.snapshot) record.snapshot = snapshot();
    return record;
}

StepRecord AssetSolver::unwrap() {
    cutter_->step();
    result_.charts = int(cutter_->charts().size());
    if (cutter_->finished()) phase_ = Phase::Pack;
    return {.phase = "unwrap", .progress = kUnwrapFrom, .values = {{"charts", result_.charts}}};
}

StepRecord AssetSolver::pack() {
    std::optional<asset::ChartLayout> layout;
    for (; !(layout = asset::packCharts(cutter_->charts(), mapSize_)); mapSize_ *= 2)
        if (mapSize_ >= AssetOptions::kLargestMap)
            throw Error({.code = "too_many_charts",
                         .subject = "asset.faces",
                         .cause = "the surface falls into " + std::to_string(result_.charts) +
                                  " charts, which is more than a map has room for",
                         .remedy = "Lower it, or crop the model and delete its loose pieces.",
                         .fault = Fault::Job});
    const Geometry& shape = result_.mesh.geometry;
    result_.mesh.faces.resize(shape.faces.size());
    for (std::size_t i = 0; i < layout->corners.size(); ++i)
        result_.mesh.faces[i / 3].uvs[i % 3] = layout->corners[i] / float(mapSize_);
    result_.tangents = asset::tangentsOf(shape, *layout);
    result_.texel = 1 / layout->texelsPerUnit;
    result_.mapUse = mend::areaOf(shape) * square(double(layout->texelsPerUnit) / mapSize_);
    baker_ = std::make_unique<asset::Baker>(backend_, source_, shape, *layout, result_.tangents, mapSize_,
                                            result_.error.largest, isLit_);
    phase_ = Phase::Bake;
    return {.phase = "pack",
            .progress = kBakeFrom,
            .values = {{"charts", result_.charts}, {"map_use", result_.mapUse}}};
}

StepRecord AssetSolver::bake() {
    const int bands = maxOf(kFewestBands, square(mapSize_) / kBandTexels);
    const bool isSurface = phase_ == Phase::Bake;
    isSurface ? baker_->bakeSurface(band_, bands) : baker_->bakeOcclusion(band_, bands);
    const float from = isSurface ? kBakeFrom : kOcclusionFrom, to = isSurface && isLit_ ? kOcclusionFrom : 1;
    const float done = float(++band_) / float(bands);
    if (band_ == bands) {
        band_ = 0;
        phase_ = isSurface && isLit_ ? Phase::Occlusion : Phase::Done;
    }
    return {.phase = isSurface ? "bake" : "occlusion", .progress = from + (to - from) * done};
}

std::shared_ptr<const Snapshot> AssetSolver::snapshot() const {
    const Geometry& shape = result_.mesh.geometry;
    const std::vector<int> charts = cutter_ ? cutter_->chartOfFaces() : std::vector(shape.faces.size(), -1);
    std::vector<Vec3f> positions, normals;
    std::vector<Vec2f> uvs;
    std::vector<Rgba8> colors;
    for (std::size_t face = 0; face < shape.faces.size(); ++face) {
        for (int k = 0; k < 3; ++k) {
            positions.push_back(shape.positions[shape.faces[face][k]]);
            normals.push_back(shape.normals[shape.faces[face][k]]);
            colors.push_back(texture::colorOfPhoto(charts[face]));
            if (baker_) uvs.push_back(result_.mesh.faces[face].uvs[k]);
        }
    }
    const auto snapshot = std::make_shared<Snapshot>(Snapshot{.kind = "asset"});
    snapshot->add(backend_, "positions", positions);
    snapshot->add(backend_, "normals", normals);
    snapshot->add(backend_, "chart_colors", colors);
    if (!baker_) return snapshot;
    snapshot->add(backend_, "uvs", uvs);
    snapshot->add(backend_, "tangents", result_.tangents);
    baker_->addPreviews(*snapshot);
    return snapshot;
}

BakedAsset AssetSolver::takeResult() {
    if (baker_) result_.maps = baker_->finish();
    baker_.reset();
    cutter_.reset();
    return std::move(result_);
}

}  // namespace maquette
