// The energy is that of Vu, Labatut, Pons and Keriven, "High Accuracy and Visibility-Consistent Dense
// Multiview Stereo" (PAMI 2012). Gauss-Newton steps take the place of gradient descent, so a scale needs only
// a few iterations. `decimate`, `subdivide` and `refine` repeat for each scale, from coarse to fine, and all
// run on the back end. A supplied mesh has no deviations, and so is refined in full.
#include "core/refine/refine.h"

#include <optional>

#include "core/base/error.h"
#include "core/base/launch.h"
#include "core/base/snapshot.h"
#include "core/refine/comparison.h"
#include "core/refine/descent.h"
#include "core/refine/figures.h"
#include "core/refine/remesh.h"
#include "core/refine/repair.h"

namespace maquette {
namespace {

/// An iteration over more pixels than this takes several steps, so that a pause never waits long.
constexpr std::size_t kPixelsPerStep = 20'000'000;
/// The share of a scale's iterations in which rigidity applies.
constexpr float kRigidShare = 0.6f;

}  // namespace

struct RefineSolver::Work {
    refine::WorkMesh mesh;
    std::vector<std::vector<RefinePhoto>> levels;  ///< The photos, each time at half the size.
    std::optional<refine::Survey> survey;
    refine::Neighbours neighbours;
    std::optional<refine::Comparison> comparison;
};

RefineSolver::RefineSolver(Backend& backend, const DeviceMesh& mesh, std::vector<RefinePhoto> photos,
                           const RefineOptions& options)
    : backend_(backend), options_(options), work_(new Work{{backend, mesh}}) {
    validate(options_.settings());
    require(!photos.empty(), "refinement has a photo");
    work_->levels.push_back(std::move(photos));
}

RefineSolver::RefineSolver(refine::WorkMesh tile, std::vector<RefinePhoto> photos,
                           const RefineOptions& options)
    : backend_(tile.backend()),
      options_(options),
      phase_(photos.empty() ? Phase::Done : Phase::Survey),
      afterScales_(Phase::Done),
      work_(new Work{std::move(tile)}) {
    work_->levels.push_back(std::move(photos));
}

RefineSolver::RefineSolver(refine::WorkMesh joined, std::vector<Vec2i> pairs, double consistency,
                           const RefineOptions& options)
    : backend_(joined.backend()),
      options_(options),
      phase_(Phase::Finish),
      pairs_(std::move(pairs)),
      consistency_(consistency),
      work_(new Work{std::move(joined)}) {}

RefineSolver::~RefineSolver() = default;

const refine::WorkMesh& RefineSolver::workMesh() const {
    return work_->mesh;
}

StepRecord RefineSolver::step(Watch watch) {
    StepRecord record;
    switch (phase_) {
    case Phase::Survey: record = survey(); break;
    case Phase::Decimate: record = decimate(); break;
    case Phase::Subdivide: record = subdivide(); break;
    case Phase::Iterate: record = iterate(); break;
    default: record = finish(); break;
    }
    record.progress = progress();
    if (watch == Watch::Snapshots && !work_->comparison)
        record.snapshot = snapshotOf(backend_, work_->mesh.toMesh(), details());
    return record;
}

StepRecord RefineSolver::survey() {
    refine::makeManifold(work_->mesh);
    work_->survey.emplace(work_->mesh, work_->levels.front());
    work_->survey->measurePixels(work_->mesh);
    work_->survey->boundDoubt(work_->mesh);
    work_->neighbours = work_->survey->chooseNeighbours(options_.neighbours);
    const std::vector<RefinePhoto>& photos = work_->levels.front();
    for (std::size_t photo = 0; photo < photos.size(); ++photo)
        for (const int other : work_->neighbours[photo])
            pairs_.push_back({photos[photo].index, photos[other].index});
    scales_ = options_.scales;
    level_ = scales_ - 1;
    while (int(work_->levels.size()) < scales_) {
        std::vector<RefinePhoto> halves;
        for (const RefinePhoto& photo : work_->levels.back())
            halves.push_back(refine::halved(backend_, photo));
        work_->levels.push_back(std::move(halves));
    }
    phase_ = pairCount() > 0 ? Phase::Decimate : afterScales_;
    return {.phase = "choose_pairs",
            .values = {{"pairs", pairCount()}, {"faces", work_->mesh.faces.count()}}};
}

StepRecord RefineSolver::decimate() {
    refine::decimate(work_->mesh, refine::edgeLimits(options_.faceAreaPx, level_));
    phase_ = Phase::Subdivide;
    return {.phase = "decimate", .values = {{"faces", work_->mesh.faces.count()}}};
}

StepRecord RefineSolver::subdivide() {
    refine::WorkMesh& mesh = work_->mesh;
    const refine::EdgeLimits limits = refine::edgeLimits(options_.faceAreaPx, level_);
    refine::subdivide(mesh, limits, *work_->survey);
    refine::closeHoles(mesh, options_.maxHoleEdges);
    work_->survey->measurePixels(mesh);
    refine::openFolds(mesh);
    refine::evenOut(mesh, limits);
    phase_ = Phase::Iterate;
    return {.phase = "subdivide", .values = {{"faces", mesh.faces.count()}}};
}

StepRecord RefineSolver::iterate() {
    using refine::SumFigures;
    refine::WorkMesh& mesh = work_->mesh;
    if (!work_->comparison)
        work_->comparison.emplace(mesh, work_->levels[level_], work_->neighbours, level_, options_.direction,
                                  iteration_);
    refine::Comparison& comparison = *work_->comparison;
    comparison.advance(kPixelsPerStep);
    if (!comparison.finished()) return {.phase = "compare"};

    const bool rigid = float(iteration_ + 1) <= kRigidShare * float(iterationCount());
    const float rigidity = rigid ? options_.rigidity : 0;
    refine::descend(mesh, comparison.vertexNormals(), comparison.verdicts(),
                    {.step = options_.step * std::pow(options_.stepDecay, float(iteration_)),
                     .elasticity = options_.smoothness * (1 - rigidity),
                     .rigidity = options_.smoothness * rigidity,
                     .level = level_});
    forEach(backend_, mesh.vertexCount(),
            refine::RateVertices{mesh.view().fans, comparison.verdicts(), mesh.traits});
    Buffer<SumFigures::Sum> total(backend_, 1);
    sumOver(backend_, mesh.vertexCount(), SumFigures{comparison.verdicts(), mesh.traits}, total.span());
    const SumFigures::Sum sum = total.downloadOne(0);
    const double energy =
        sum[SumFigures::Weight] > 0 ? sum[SumFigures::Energy] / sum[SumFigures::Weight] : refine::kOutlier;
    consistency_ = 1 - refine::errorOf(float(energy));
    StepRecord record{
        .phase = "refine",
        .values = {{"energy", energy},
                   {"movement_px", sum[SumFigures::Movement] / maxOf(sum[SumFigures::SeenVertices], 1.0)},
                   {"scale", 1.0 / (1 << level_)},
                   {"iteration", iteration_},
                   {"faces", mesh.faces.count()}}};
    work_->comparison.reset();
    if (++iteration_ >= iterationCount()) {
        iteration_ = 0;
        phase_ = level_ == 0 ? afterScales_ : Phase::Decimate;
        level_ = maxOf(level_ - 1, 0);
    }
    return record;
}

StepRecord RefineSolver::finish() {
    refine::WorkMesh& mesh = work_->mesh;
    if (pairCount() > 0) {
        refine::openFolds(mesh);
        refine::makeManifold(mesh);
        refine::dropFolds(mesh);
        refine::dropScraps(mesh);
    }
    mesh_ = mesh.toMesh();
    phase_ = Phase::Done;
    return {.phase = "finish", .values = {{"faces", mesh.faces.count()}, {"vertices", mesh.vertexCount()}}};
}

int RefineSolver::iterationCount() const {
    return level_ == 0 ? options_.iterations : options_.iterations * 3 / 2;
}

float RefineSolver::progress() const {
    if (phase_ == Phase::Done) return 1;
    if (phase_ == Phase::Finish) return 0.99f;
    // A scale takes about twice as long as the one before, and its remeshing as long as an iteration.
    const float remeshed = phase_ == Phase::Decimate ? 0 : (phase_ == Phase::Subdivide ? 0.5f : 1);
    const float compared = work_->comparison ? work_->comparison->progress() : 0;
    const float share = minOf((remeshed + float(iteration_) + compared) / float(iterationCount() + 1), 1.0f);
    const float start = std::pow(2.0f, float(scales_ - 1 - level_));
    return 0.05f + 0.93f * (start * (1 + share) - 1) / (std::pow(2.0f, float(scales_)) - 1);
}

RefineDetails RefineSolver::details() const {
    const refine::WorkMesh& mesh = work_->mesh;
    const std::size_t count = mesh.positions.size();
    RefineDetails result{{backend_, count}, {backend_, count}, {backend_, count}, {backend_, count}, pairs_};
    forEach(backend_, mesh.vertexCount(),
            refine::DescribeVertices{mesh.view(), result.positionsBefore, result.shifts, result.movements,
                                     result.consistencies});
    return result;
}

std::shared_ptr<const Snapshot> snapshotOf(Backend& backend, const DeviceMesh& mesh,
                                           const RefineDetails& details) {
    const auto snapshot = std::make_shared<Snapshot>(Snapshot{"refine"});
    snapshot->add(backend, "positions", mesh.positions.span());
    snapshot->add(backend, "normals", mesh.normals.span());
    snapshot->add(backend, "colors", mesh.colors.span());
    snapshot->add(backend, "faces", mesh.faces.span());
    const int count = mesh.positions.count();
    Buffer<Vec3f> before = details.positionsBefore.clone();
    if (before.empty()) {
        before = {backend, mesh.positions.size()};
        forEach(backend, count, refine::UndoShifts{mesh.positions, details.shifts, before});
    }
    snapshot->add(backend, "positions_before", before.span());
    const surface::Adjacency fans(backend, count, mesh.faces);
    forEach(backend, count,
            surface::VertexNormals{fans, before, snapshot->reserve<Vec3f>(backend, "normals_before", count)});
    snapshot->add(backend, "movement", details.movements.span());
    snapshot->add(backend, "consistency", details.consistencies.span());
    snapshot->add(backend, "pairs", details.pairs);
    return snapshot;
}

}  // namespace maquette
