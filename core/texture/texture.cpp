// After Waechter, Moehrle and Goesele (ECCV 2014), with solvers that suit a GPU. Each face keeps its best few
// photos. A blurred photo costs more, and so does a colour that the face's other photos do not share, which
// removes passers-by where three or more see the spot. Each texel is projected into its photo through the
// lens, so a large face keeps its perspective. Memory holds one page and the photos that fit, so it does not
// bound their number.
#include "core/texture/texture.h"

#include <algorithm>
#include <optional>

#include "core/base/error.h"
#include "core/base/launch.h"
#include "core/base/snapshot.h"
#include "core/texture/atlas.h"
#include "core/texture/choice.h"
#include "core/texture/levelling.h"

namespace maquette {
namespace {

constexpr int kChoiceRounds = 12;
constexpr int kLevellingSteps = 4;
/// The share of the time that lies before each phase, and the end.
constexpr float kPhaseStarts[] = {0, 0.35f, 0.4f, 0.55f, 0.68f, 0.7f, 0.73f, 1};

std::vector<texture::View> viewsOf(const std::vector<TextureCamera>& cameras) {
    std::vector<texture::View> views;
    for (const TextureCamera& camera : cameras)
        views.push_back({camera.lens, camera.cameraFromWorld, camera.photo});
    return views;
}

}  // namespace

struct TextureSolver::Work {
    texture::Survey survey;
    Buffer<int> labels;
    std::optional<texture::Levelling> levelling;
    std::optional<texture::Atlas> atlas;
};

TextureSolver::TextureSolver(Backend& backend, const DeviceMesh& mesh,
                             const std::vector<TextureCamera>& cameras, TextureStreams streams,
                             const TextureOptions& options)
    : backend_(backend),
      mesh_(mesh),
      streams_(std::move(streams)),
      options_(options),
      work_(std::make_unique<Work>(Work{{backend, mesh, viewsOf(cameras)}})),
      phase_(cameras.empty() ? Phase::Compare : Phase::Survey) {
    validate(options_.settings());
    require(!mesh.faces.empty() && mesh.faces.count() < 1 << texture::kOwnerFaceBits,
            "a mesh to texture has faces, and fewer than 2^28");
}

TextureSolver::~TextureSolver() = default;

StepRecord TextureSolver::step(Watch watch) {
    const auto snapshot =
        watch == Watch::Snapshots ? std::make_shared<Snapshot>(Snapshot{.kind = "texture"}) : nullptr;
    StepRecord record;
    switch (phase_) {
    case Phase::Survey: record = survey(); break;
    case Phase::Compare: record = compare(); break;
    case Phase::Choose: record = choose(); break;
    case Phase::Level: record = level(); break;
    case Phase::Fill: record = fill(); break;
    case Phase::Pack: record = pack(); break;
    case Phase::Paint: record = paint(snapshot.get()); break;
    case Phase::Done: require(false, "a finished solver takes no step");
    }
    if (snapshot) addMesh(*snapshot);
    record.snapshot = snapshot;
    --stepsLeft_;
    return record;
}

void TextureSolver::confineTo(Phase phase, int firstStep, int steps) {
    phase_ = phase;
    stepInPhase_ = firstStep;
    stepsLeft_ = steps;
}

void TextureSolver::surveyOnly(int firstCamera, int endCamera) {
    confineTo(Phase::Survey, firstCamera, endCamera - firstCamera);
}

void TextureSolver::layOutOnly() {
    constexpr int kSinglePhases = 3;  // Compare, Fill and Pack.
    confineTo(Phase::Compare, 0, kChoiceRounds + kLevellingSteps + kSinglePhases);
}

void TextureSolver::paintOnly(int firstPage, int endPage) {
    const auto firstJobOf = [&jobs = work_->atlas->jobs()](int page) {
        return int(std::ranges::lower_bound(jobs, page, {}, &texture::Atlas::Job::page) - jobs.begin());
    };
    confineTo(Phase::Paint, firstJobOf(firstPage), firstJobOf(endPage) - firstJobOf(firstPage));
}

texture::Survey& TextureSolver::surveyed() {
    return work_->survey;
}

texture::Atlas& TextureSolver::atlas() {
    return *work_->atlas;
}

float TextureSolver::advance(int stepsOfPhase) {
    const int index = int(phase_);
    const float done = float(++stepInPhase_) / float(stepsOfPhase);
    if (stepInPhase_ >= stepsOfPhase) {
        phase_ = Phase(index + 1);
        stepInPhase_ = 0;
    }
    return std::lerp(kPhaseStarts[index], kPhaseStarts[index + 1], minOf(done, 1.0f));
}

StepRecord TextureSolver::survey() {
    const std::vector<texture::View>& views = work_->survey.views();
    const int index = stepInPhase_;
    work_->survey.look(index, *streams_.load(index));
    return {.phase = "survey", .progress = advance(int(views.size())), .photo = views[index].photo};
}

StepRecord TextureSolver::compare() {
    const double spread = work_->survey.compareViews(options_.levelExposure);
    work_->labels = texture::bestViews(backend_, work_->survey, options_.rejectOutliers);
    work_->levelling.emplace(backend_, work_->survey.scene(), work_->labels);
    return {.phase = "compare_photos", .progress = advance(1), .values = {{"gain_spread", spread}}};
}

StepRecord TextureSolver::choose() {
    const texture::ChoiceFigures choice = texture::improveChoice(
        backend_, work_->survey.scene(), work_->labels, options_.seamCost, stepInPhase_);
    figures_.seamEdges = choice.seamEdges;
    figures_.unseenShare = choice.unseenFaces / mesh_.faces.count();
    return {.phase = "choose_photos",
            .progress = advance(kChoiceRounds),
            .values = {{"energy", choice.energy}, {"seam_edges", choice.seamEdges}}};
}

StepRecord TextureSolver::level() {
    if (options_.levelSeams) work_->levelling->relax(texture::Levelling::kIterations / kLevellingSteps);
    figures_.seamStep = work_->levelling->seamStep();
    return {.phase = "level_seams",
            .progress = advance(kLevellingSteps),
            .values = {{"seam_step", figures_.seamStep}}};
}

StepRecord TextureSolver::fill() {
    work_->levelling->fillUnseen();
    return {.phase = "fill", .progress = advance(1), .values = {{"unseen", figures_.unseenShare}}};
}

StepRecord TextureSolver::pack() {
    const texture::Layout& layout = work_->atlas
                                        .emplace(backend_, work_->levelling->coloring(), options_.pageSize,
                                                 options_.pageBudgetFor(mesh_.faces.count()))
                                        .layout();
    figures_.pages = int(layout.pageSizes.size());
    figures_.pieces = int(layout.placements.size());
    figures_.scale = layout.scale;
    return {.phase = "pack",
            .progress = advance(1),
            .values = {{"pieces", figures_.pieces}, {"pages", figures_.pages}, {"scale", figures_.scale}}};
}

StepRecord TextureSolver::paint(Snapshot* snapshot) {
    texture::Atlas& atlas = *work_->atlas;
    const int count = int(atlas.jobs().size());
    const texture::Atlas::Job& job = atlas.jobs()[stepInPhase_];
    const texture::View* view = job.view == texture::kUnseen ? nullptr : &work_->survey.views()[job.view];
    atlas.paint(job, view, view == nullptr ? nullptr : streams_.load(job.view).get());
    if (snapshot != nullptr) atlas.addPreview(*snapshot);
    if (stepInPhase_ + 1 == count || atlas.jobs()[stepInPhase_ + 1].page != job.page)
        streams_.store(atlas.finishPage());
    return {.phase = "paint",
            .progress = advance(count),
            .photo = view == nullptr ? -1 : view->photo,
            .values = {{"page", job.page}}};
}

void TextureSolver::addMesh(Snapshot& snapshot) const {
    const texture::Scene scene = work_->survey.scene();
    Buffer<int> bestSoFar;
    std::optional<texture::Levelling> unlevelled;
    if (!work_->levelling) {
        bestSoFar = Buffer<int>(backend_, scene.faces.size);
        forEach(backend_, bestSoFar.count(), texture::LabelBest{scene.candidates, bestSoFar});
        unlevelled.emplace(backend_, scene, bestSoFar);
    }
    const auto colors = [&](const char* name) {
        return snapshot.reserve<Rgba8>(backend_, name, scene.positions.size);
    };
    snapshot.add(backend_, "positions", scene.positions);
    snapshot.add(backend_, "faces", scene.faces);
    forEach(backend_, scene.positions.count(),
            texture::ColorVertices{(unlevelled ? unlevelled : work_->levelling)->coloring(),
                                   colors("photo_colors"), colors("raw_colors"), colors("colors")});
}

TexturedMesh TextureSolver::result() const {
    TexturedMesh mesh{download(mesh_), work_->atlas->textures().download()};
    mesh.geometry.colors = work_->atlas->vertexColors().download();
    return mesh;
}

}  // namespace maquette
