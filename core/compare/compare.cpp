#include "core/compare/compare.h"

#include "core/base/launch.h"
#include "core/base/statistics.h"
#include "core/compare/fit.h"
#include "core/compare/kernels.h"
#include "core/proximity/even_samples.h"

namespace maquette {
namespace {

constexpr int kSearchSamples = 40'000, kIcpSamples = 20'000, kMostIterations = 50;
/// Of the points in one step, which keeps a step short on a processor.
constexpr int kBatch = 1 << 20;

}  // namespace

struct DistanceSolver::Work {
    std::optional<proximity::ShapeTree> tree;
    std::optional<compare::SurfaceIcp> icp;
    int iterations = 0, measured = 0;
    Buffer<Vec3f> points, referenceNormals, ownNormals;
    Buffer<std::uint32_t> order;
};

DistanceSolver::DistanceSolver(Backend& backend, const Geometry& subject, const Geometry& reference,
                               bool aligns)
    : backend_(backend),
      subject_(subject),
      reference_(reference),
      aligns_(aligns),
      pose_{.translation = subject.origin - reference.origin},
      work_(std::make_unique<Work>()) {
    require(!subject.positions.empty() && !reference.positions.empty(), "there are points to compare");
}

DistanceSolver::~DistanceSolver() = default;

Rigid3d DistanceSolver::referenceFromSubject() const {
    return Rigid3d{.translation = reference_.origin} * pose_ * Rigid3d{.translation = -subject_.origin};
}

bool DistanceSolver::isSigned() const {
    return !reference_.faces.empty() || !reference_.normals.empty() || !subject_.normals.empty();
}

StepRecord DistanceSolver::step(Watch) {
    switch (phase_) {
    case Phase::Index: return index();
    case Phase::Search: return search();
    case Phase::Icp: return icp();
    default: return measure();
    }
}

StepRecord DistanceSolver::index() {
    Work& work = *work_;
    const Buffer<Vec3f> positions(backend_, reference_.positions);
    const Buffer<Vec3i> faces(backend_, reference_.faces);
    work.tree.emplace(backend_, positions, faces);
    if (faces.empty()) work.referenceNormals = Buffer<Vec3f>(backend_, reference_.normals);
    if (faces.empty() && reference_.normals.empty())
        work.ownNormals = Buffer<Vec3f>(backend_, subject_.normals);
    work.points = Buffer<Vec3f>(backend_, subject_.positions);
    work.order = proximity::neighbourlyOrder(backend_, work.points);
    distances_ = Buffer<float>(backend_, work.points.size());
    phase_ = aligns_ ? Phase::Search : Phase::Measure;
    return {.phase = "index", .progress = 0.1f};
}

StepRecord DistanceSolver::search() {
    const Geometry samples = proximity::evenSamples(subject_, kSearchSamples);
    pose_ = compare::bestStart(backend_, *work_->tree, samples,
                               proximity::evenSamples(reference_, kSearchSamples), pose_);
    work_->icp.emplace(backend_, *work_->tree, thinned(samples.positions, kIcpSamples), pose_);
    phase_ = Phase::Icp;
    return {.phase = "search", .progress = 0.3f};
}

StepRecord DistanceSolver::icp() {
    Work& work = *work_;
    work.icp->iterate();
    pose_ = work.icp->pose();
    if (++work.iterations == kMostIterations || work.icp->isSettled()) phase_ = Phase::Measure;
    return {.phase = "icp",
            .progress = 0.3f + 0.2f * float(work.iterations) / kMostIterations,
            .values = {{"misfit", work.icp->misfit()}}};
}

StepRecord DistanceSolver::measure() {
    Work& work = *work_;
    const int total = work.points.count(), count = minOf(kBatch, total - work.measured);
    forEach(backend_, count,
            compare::MeasureDistances{work.tree->view(), work.points,
                                      work.order.span().subspan(work.measured, count), pose_.as<float>(),
                                      work.referenceNormals, work.ownNormals, distances_});
    const int measured = work.measured += count;
    if (measured == total) {
        phase_ = Phase::Done;
        work_.reset();
    }
    return {.phase = "measure",
            .progress = 0.5f + 0.5f * float(measured) / float(total),
            .values = {{"points", measured}}};
}

}  // namespace maquette
