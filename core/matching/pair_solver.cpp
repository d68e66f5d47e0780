#include "core/matching/pair_solver.h"

#include "core/base/launch.h"
#include "core/base/snapshot.h"
#include "core/matching/match_batch.h"
#include "core/matching/snapshot_kernels.h"

namespace maquette {
namespace {

enum Phase { kNearest, kDistanceTest, kCrossCheck, kVerify, kGuided, kPhaseCount };
constexpr const char* kPhaseNames[kPhaseCount] = {"nearest", "distance_test", "cross_check", "verify",
                                                  "guided"};

}  // namespace

struct PairSolver::State {
    Backend& backend;
    MatchOptions options;
    std::vector<PreparedPhoto> photos;
    std::unique_ptr<MatchBatch> batch;
    int lastPhase = -1;
    bool verified = false;

    [[nodiscard]] int nextPhase() const {
        const bool wanted[kPhaseCount] = {true, true, options.crossCheck, options.verify,
                                          verified && options.guided};
        int phase = lastPhase + 1;
        while (phase < kPhaseCount && !wanted[phase]) ++phase;
        return phase;
    }

    void run(int phase) {
        if (phase == kNearest)
            batch = std::make_unique<MatchBatch>(backend, photos, std::vector{Vec2i{0, 1}}, options);
        if (phase == kDistanceTest) batch->testDistances();
        if (phase == kCrossCheck) batch->crossCheck();
        if (phase == kVerify) batch->verify();
        if (phase == kGuided) batch->matchAlongEpipolarLines();
        verified = phase >= kVerify;
        lastPhase = phase;
    }

    [[nodiscard]] std::shared_ptr<const Snapshot> snapshot() const {
        auto result = std::make_shared<Snapshot>();
        result->kind = "matches";
        const BatchView view = batch->view();
        const std::size_t count = view.nearest.size;
        const Buffer<Keypoint> first(backend, photos[0].features->keypoints);
        const Buffer<Keypoint> second(backend, photos[1].features->keypoints);
        const Span<Vec2i> histogram =
            result->reserve<Vec2i>(backend, "histogram", photos[0].features->descriptorBits + 1);
        backend.fill(histogram.data, 0, histogram.size * sizeof(Vec2i));
        forEach(backend, int(count),
                DescribeMatches{view.nearest, first, second, view.fates, histogram,
                                result->reserve<Vec4f>(backend, "positions", count),
                                result->reserve<int>(backend, "neighbours", count),
                                result->reserve<Vec2f>(backend, "distances", count)});
        result->add(backend, "fates", view.fates);
        if (verified)
            result->add(backend, "fundamental",
                        std::vector{batch->geometries()[0].pair.fundamental.as<float>()});
        return result;
    }
};

PairSolver::PairSolver(Backend& backend, const MatchPhoto& first, const MatchPhoto& second,
                       const MatchOptions& options)
    : state_(new State{backend, options, preparePhotos(backend, {first, second})}) {
    validate(state_->options.settings());
}

PairSolver::~PairSolver() = default;

MatchOptions& PairSolver::options() {
    return state_->options;
}

bool PairSolver::finished() const {
    return state_->nextPhase() == kPhaseCount;
}

StepRecord PairSolver::step(Watch watch) {
    State& state = *state_;
    state.run(state.nextPhase());
    StepRecord record{.phase = kPhaseNames[state.lastPhase],
                      .progress = float(state.nextPhase()) / float(kPhaseCount)};
    if (watch == Watch::None) return record;
    record.values = {{"matches", state.batch->keptCounts()[0]}};
    if (state.verified) {
        const PhotoPair geometry = state.batch->geometries()[0].pair;
        record.values.emplace_back("homography_inliers", geometry.homographyInlierCount);
        record.values.emplace_back("essential_inliers", geometry.essentialInlierCount);
    }
    if (watch == Watch::Snapshots) record.snapshot = state.snapshot();
    return record;
}

PhotoPair PairSolver::pair() const {
    return state_->batch->results()[0].pair;
}

std::vector<int> PairSolver::distances() const {
    const std::vector<BestTwo> nearest = state_->batch->nearest().download();
    const PhotoPair kept = pair();
    std::vector<int> distances;
    for (const Match& match : kept.inliers) distances.push_back(nearest[match.first].best.distance);
    return distances;
}

}  // namespace maquette
