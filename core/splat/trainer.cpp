#include "core/splat/trainer.h"

#include "core/base/error.h"
#include "core/base/launch.h"
#include "core/base/random.h"
#include "core/base/snapshot.h"
#include "core/base/statistics.h"
#include "core/splat/knob.h"

namespace maquette {
namespace {

using splat::knob;

constexpr std::uint32_t kOrderSeed = 1, kBackgroundSeed = 2;
constexpr float kSeedingShare = 0.03f;  ///< Of the progress.

/// From `first` at the start of training to `last` at its end, by equal factors.
float falling(float first, float last, float share) {
    return first * std::pow(last / first, share);
}

splat::DescentRates ratesAt(float share) {
    const float calm = falling(1, knob("calm", 0.2f), maxOf(0.0f, (share - knob("calmFrom", 0.5f)) / (1 - knob("calmFrom", 0.5f))));
    return {.positionPx = falling(knob("pos0", 0.3f), knob("pos1", 0.01f), share),
            .logScale = knob("scale", 0.015f) * calm,
            .turn = knob("turn", 0.008f) * calm,
            .logit = knob("logit", 0.06f) * calm,
            .color = knob("color", 0.012f) * calm,
            .sheen = knob("sheen", 0.001f) * calm,
            .rent = knob("rent", 0.005f),
            .thinnestPx = knob("thin", 0.15f),
            .widestShare = knob("wide", 0.15f),
            .mostStretch = knob("stretch", 10),
            .usefulPixels = knob("useful", 0.2f),
            .sheenDecay = knob("decay", 0),
            .sizeRate = knob("sizeRate", 0)};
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
        record.snapshot = snapshot;
    }
    return record;
}

StepRecord SplatTrainer::seed() {
    std::vector<Vec3f> centres;
    for (const int view : trained_) centres.push_back(views_[view].camera.cameraFromWorld.centre());
    seeding_.emplace(cloud_, centres, int(knob("seedShare", 0.25f) * float(options_.budget())));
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
        const auto [exposure, emptyDepth] = seeding_->survey(painter_, views_[view].camera, photos_(view)->view());
        if (options_.fitsExposure) state_.exposures.upload({exposure}, view);
        state_.emptyDepths[view] = emptyDepth * knob("empty", 1);
    }
    if (surveyed_ == count) {
        state_.population = seeding_->finish();
        seeding_.reset();
    }
    return {.phase = "survey", .progress = kSeedingShare * float(surveyed_) / float(count)};
}

StepRecord SplatTrainer::train() {
    constexpr int kScores = 25;
    const int first = state_.iteration, total = iterations();
    const int end = minOf(total, first + iterationsPerStep(views_[trained_.front()].camera.pinhole));
    const int round = maxOf(total / int(knob("rounds", 40)), 25);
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
    painter_.draw(all.spans(), camera, Vec3f{random.uniform(), random.uniform(), random.uniform()} * knob("bg", 1));
    SplatExposure* const exposure = state_.exposures.span().data + view;
    loss_.measure({painter_.image(), photo->view(), exposure});
    painter_.takeBack(loss_.gradient(), sums_);

    const splat::DescentRates rates = ratesAt(share());
    const Span<const int> visible = painter_.visible();
    forEach(backend_, visible.count(),
            splat::StepSplats{visible, painter_.sprites(), camera, state_.emptyDepths[view], rates,
                              state_.iteration, sums_, all.splats, all.moments, pulls_});

    const int terms = square(1 + minOf(options_.degree, int(share() / knob("degreeShare", 0.1f))));
    splat::StepColors colors{visible, pulls_, ceilDiv(terms, 4), {}, rates.sheenDecay, all.colors, all.colorMoments};
    const auto rateOf = [&](int term) { return term == 0 ? rates.color : (term < terms ? rates.sheen : 0); };
    for (int first = 0; first < terms; first += 4)
        colors.rates[first / 4] = {rateOf(first), rateOf(first + 1), rateOf(first + 2), rateOf(first + 3)};
    forEach(backend_, visible.count() * 3 * colors.quarters, colors);

    const float exposureRate = options_.fitsExposure ? falling(knob("expo0", 0.02f), knob("expo1", 0.002f), share()) : 0;
    forEach(backend_, 1,
            splat::StepExposure{loss_.total().span().data, exposureRate, exposureRate * knob("offset", 0.1f), exposure,
                                state_.exposureMoments.span().data + view, lossSum_.span().data});
}

void SplatTrainer::regrow() {
    const int count = state_.population.count();
    const float growth = share() < knob("growUntil", 0.65f) ? knob("growth", 0.15f) : 0;
    const int ramp = int(float(options_.budget()) * minOf(1.0f, 0.3f + 0.7f * share() / knob("ramp", 0.5f)));
    state_.population = regrown(
        state_.population, {.mostSplats = growth > 0 ? minOf(ramp, count + int(growth * float(count))) : 0,
                            .idleSince = state_.iteration - 2 * int(trained_.size()),
                            .shell = state_.shell,
                            .leastTug = knob("tug", 0.5f),
                            .leastOpacity = knob("leastOpacity", 0.01f),
                            .blamePower = knob("blame", 0),
                            .sightPower = knob("sight", 1),
                            .offset = knob("splitOffset", 0.8f),
                            .along = knob("along", 0.6f),
                            .across = knob("across", 0.9f),
                            .fade = knob("fade", 0.7f)});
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
    SplatScene scene{std::move(all.splats), std::move(all.colors), options_.degree, exposures()};
    centreExposures(views_, scene);
    return scene;
}

SplatSpans splatsIn(const Snapshot& snapshot) {
    return {arrayIn<Splat>(snapshot, "splats"), arrayIn<SplatColor>(snapshot, "harmonics")};
}

}  // namespace maquette
