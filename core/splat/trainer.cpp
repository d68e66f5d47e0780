// An iteration draws one photo over a random background, takes the loss back, and moves the splats that the
// photo showed. Positions step in pixels, so no rate depends on the scene's size. The harmonics gain a degree
// with each tenth of the training. Against floaters, each splat pays a little loss for its opacity, and what
// stands in the air before a camera fades. Each tile sorts its own list by depth, so there is no sort of the
// whole picture.
#include "core/splat/trainer.h"

#include "core/base/error.h"
#include "core/base/launch.h"
#include "core/base/random.h"
#include "core/base/snapshot.h"
#include "core/base/statistics.h"

namespace maquette {
namespace {

constexpr std::uint32_t kOrderSeed = 1, kBackgroundSeed = 2;
constexpr float kSeedingShare = 0.03f;  ///< Of the progress.

/// From `first` at the start of training to `last` at its end, by equal factors.
float falling(float first, float last, float share) {
    return first * std::pow(last / first, share);
}

/// They are high for Adam, since a splat moves only when a photo shows it.
splat::DescentRates ratesAt(float share) {
    // These rates hold for half of the training, and then fall to a fifth.
    const float calm = falling(1, 0.2f, maxOf(0.0f, 2 * share - 1));
    return {.positionPx = falling(0.3f, 0.01f, share),
            .logScale = 0.04f * calm,
            .turn = 0.02f * calm,
            .logit = 0.08f * calm,
            .color = 0.01f * calm,
            .sheen = 0.005f * calm,
            .gain = falling(0.03f, 0.003f, share)};
}

splat::SplatBounds boundsFor(bool hasTurned, const SplatSky& sky, float emptyDepth) {
    // Left free, a turned subject's splats swell and drift to paint the room, which is in no one place.
    constexpr float kWidest = 0.015f, kLeash = 0.01f;
    if (hasTurned)
        return {.emptyDepth = emptyDepth, .widest = kWidest, .leash = kLeash, .fixedFrom = sky.radius / 2};
    return {emptyDepth};
}

/// A step is some iterations, so that the timeline stays short: the more, the smaller the photos.
int iterationsPerStep(const Pinhole& camera) {
    constexpr int kPixels = 2'000'000, kMost = 20;
    return clampTo(kPixels / (camera.width * camera.height), 1, kMost);
}

template <class T>
Span<const T> arrayIn(const Snapshot& snapshot, const char* name) {
    const SnapshotArray* const array = snapshot.find(name);
    if (array == nullptr) return {};
    return {reinterpret_cast<const T*>(array->bytes.span().data), array->bytes.size() / sizeof(T)};
}

}  // namespace

SplatCheckpoint SplatCheckpoint::clone() const {
    return {iteration,
            {population.splats.clone(), population.colors.clone(), population.moments.clone(),
             population.colorMoments.clone()},
            shell,
            exposures.clone(),
            exposureMoments.clone(),
            emptyDepths};
}

SplatTrainer::SplatTrainer(const DeviceCloud& cloud, std::vector<SplatView> views, Photos photos,
                           const SplatOptions& options)
    : backend_(*cloud.positions.backend()),
      cloud_(cloud),
      views_(std::move(views)),
      photos_(std::move(photos)),
      options_(options),
      painter_(backend_),
      loss_(backend_),
      lossSum_(backend_, 1) {
    validate(options_.settings());
    for (int view = 0; view < int(views_.size()); ++view)
        (views_[view].isHeldOut ? heldOut_ : trained_).push_back(view);
    require(!trained_.empty() && !cloud.positions.empty(), "splats start from a photo and a point");
}

StepRecord SplatTrainer::step(Watch watch) {
    StepRecord record = isTraining() ? train() : (seeding_ ? survey() : seed());
    const SplatSpans scene = seeding_ ? seeding_->spans() : state_.population.spans();
    record.values.emplace_back("splats", scene.splats.count());
    if (watch == Watch::Snapshots) {
        const auto snapshot = std::make_shared<Snapshot>(Snapshot{"splats"});
        snapshot->add(backend_, "splats", scene.splats);
        snapshot->add(backend_, "harmonics", scene.colors);
        snapshot->add(backend_, "sky", std::vector{state_.shell});
        record.snapshot = snapshot;
    }
    return record;
}

StepRecord SplatTrainer::seed() {
    constexpr int kBudgetPerSeed = 4;  // The rest is left for growth.
    std::vector<Vec3f> centres;
    for (const int view : trained_) centres.push_back(views_[view].camera.cameraFromWorld.centre());
    seeding_.emplace(cloud_, centres, options_.budget() / kBudgetPerSeed, options_.hasTurned);
    state_.shell = seeding_->shell();
    state_.exposures = {backend_, std::vector<SplatExposure>(views_.size())};
    state_.exposureMoments = {backend_, std::vector<splat::ExposureMoments>(views_.size())};
    state_.emptyDepths.resize(views_.size());
    return {.phase = "seed"};
}

StepRecord SplatTrainer::survey() {
    const int count = int(trained_.size());
    const int end = minOf(count, surveyed_ + iterationsPerStep(views_[trained_[surveyed_]].camera.pinhole));
    for (; surveyed_ < end; ++surveyed_) {
        const int view = trained_[surveyed_];
        state_.emptyDepths[view] = seeding_->survey(painter_, views_[view].camera, photos_(view)->view());
    }
    if (surveyed_ == count) {
        state_.population = seeding_->finish();
        seeding_.reset();
    }
    return {.phase = "survey", .progress = kSeedingShare * float(surveyed_) / float(count)};
}

/// The iterations from one growth to the next.
int SplatTrainer::roundLength() const {
    constexpr int kRounds = 40, kShortest = 25;
    return maxOf(iterations() / kRounds, kShortest);
}

StepRecord SplatTrainer::train() {
    constexpr int kScores = 25;  // Points of the plot.
    const int first = state_.iteration, total = iterations();
    const int end = minOf(total, first + iterationsPerStep(views_[trained_.front()].camera.pinhole));
    const int round = roundLength();
    lossSum_.fillBytes(0);
    while (state_.iteration < end) {
        learnFrom(viewAt(state_.iteration));
        if (++state_.iteration % round == 0 || state_.iteration == total) regrow();
    }
    StepRecord record{.phase = "train",
                      .progress = kSeedingShare + (1 - kSeedingShare) * share(),
                      .values = {{"loss", lossSum_.downloadOne(0) / float(end - first)}, {"iteration", end}}};
    if (first == 0 || first * kScores / total != end * kScores / total)
        if (const auto score = heldOutScore()) record.values.emplace_back("psnr", *score);
    return record;
}

/// Each pass takes every view once, in an order of its own.
int SplatTrainer::viewAt(int iteration) {
    const int count = int(trained_.size());
    if (const int pass = iteration / count; std::exchange(orderedPass_, pass) != pass) {
        order_ = trained_;
        Random random(kOrderSeed, pass);
        for (int i = 1; i < count; ++i) std::swap(order_[i], order_[random.below(i + 1)]);
    }
    return order_[iteration % count];
}

void SplatTrainer::learnFrom(int view) {
    splat::Population& all = state_.population;
    if (sums_.size() < all.splats.size()) {
        sums_ = {backend_, all.splats.size()};
        pulls_ = {backend_, all.splats.size()};
        sums_.fillBytes(0);
    }
    const SplatCamera& camera = views_[view].camera;
    const auto photo = photos_(view);
    // A background that keeps changing cannot stand in for a surface.
    Random random(kBackgroundSeed, state_.iteration);
    painter_.draw(all.spans(), camera, Vec3f{random.uniform(), random.uniform(), random.uniform()});
    SplatExposure* const exposure = state_.exposures.span().data + view;
    loss_.measure({painter_.image(), photo->view(), exposure});
    painter_.takeBack(loss_.gradient(), sums_);

    const splat::DescentRates rates = ratesAt(share());
    const Span<const int> visible = painter_.visible();
    forEach(backend_, visible.count(),
            splat::StepSplats{visible, painter_.sprites(), camera,
                              boundsFor(options_.hasTurned, state_.shell, state_.emptyDepths[view]), rates,
                              state_.iteration, sums_, all.splats, all.moments, pulls_});

    constexpr float kSharePerDegree = 0.1f;
    const int terms = square(1 + minOf(options_.degree, int(share() / kSharePerDegree)));
    splat::StepColors colors{visible, pulls_, ceilDiv(terms, 4), {}, all.colors, all.colorMoments};
    const auto rateOf = [&](int term) { return term == 0 ? rates.color : (term < terms ? rates.sheen : 0); };
    for (int first = 0; first < terms; first += 4)
        colors.rates[first / 4] = {rateOf(first), rateOf(first + 1), rateOf(first + 2), rateOf(first + 3)};
    forEach(backend_, visible.count() * 3 * colors.quarters, colors);

    forEach(backend_, 1,
            splat::StepExposure{loss_.total().span().data, options_.fitsExposure ? rates.gain : 0, exposure,
                                state_.exposureMoments.span().data + view, lossSum_.span().data});
}

void SplatTrainer::regrow() {
    const int count = state_.population.count();
    // Growth ends early and goes by small steps, so that new splats have time to settle.
    constexpr float kGrowingShare = 0.65f, kMostGrowth = 0.15f;
    // The budget opens by degrees, so that some is left for the detail that shows late.
    constexpr float kFirstOpen = 0.3f, kOpeningRate = 1.4f;  // All is open half way through.
    const float open = minOf(1.0f, kFirstOpen + kOpeningRate * share()) * float(options_.budget());
    const float most = share() < kGrowingShare ? minOf(open, (1 + kMostGrowth) * float(count)) : 0;
    state_.population = regrown(state_.population, {.mostSplats = int(most),
                                                    .idleSince = state_.iteration - 2 * int(trained_.size()),
                                                    .passes = float(roundLength()) / float(trained_.size()),
                                                    .sky = state_.shell,
                                                    .splitsSky = !options_.hasTurned});
    if (state_.population.count() == 0)
        throw Error({.code = "no_splats",
                     .subject = "splats",
                     .cause = "the photos show none of them",
                     .remedy = "Check that the masks leave the subject in view.",
                     .fault = Fault::Job});
}

std::vector<SplatExposure> SplatTrainer::exposures() const {
    std::vector<SplatExposure> all = state_.exposures.download();
    if (!heldOut_.empty()) guessHeldOutExposures(views_, all);
    return all;
}

/// Of a few photos at the size of training, for the plot.
std::optional<double> SplatTrainer::heldOutScore() {
    constexpr std::size_t kViews = 8;
    if (heldOut_.empty()) return {};
    const std::vector<SplatExposure> all = exposures();
    double sum = 0, count = 0;
    for (const int view : thinned(heldOut_, kViews)) {
        painter_.draw(state_.population.spans(), views_[view].camera);
        const std::optional<double> psnr = splat::psnrOf(painter_.developed(all[view]), *photos_(view));
        sum += psnr.value_or(0);
        count += psnr ? 1 : 0;
    }
    return count > 0 ? std::optional(sum / count) : std::nullopt;
}

SplatScene SplatTrainer::takeScene() {
    splat::Population all = std::move(state_.population);
    SplatScene scene{std::move(all.splats), std::move(all.colors), options_.degree, exposures(),
                     state_.shell};
    centreExposures(views_, scene);
    return scene;
}

SplatSpans splatsIn(const Snapshot& snapshot) {
    return {arrayIn<Splat>(snapshot, "splats"), arrayIn<SplatColor>(snapshot, "harmonics")};
}

}  // namespace maquette
