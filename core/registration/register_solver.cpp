// A fit must pass four tests. Enough of one capture coincides with the other, which rules out a chance touch.
// Most of what lies near coincides, which rules out shapes that are only alike. What coincides resists every
// motion and growth, which rules out a plane on a plane. And the surface that resists each motion coincides
// more often than by chance, which rules out different things on one floor. A user's start needs half the
// overlap and agreement, and is spared the other two.
#include "core/registration/register_solver.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/registration/joint_icp.h"
#include "core/registration/pair_search.h"

namespace maquette {

using registration::Candidate;
using registration::Link;

class RegisterSolver::Work {
public:
    Work(Backend& backend, std::vector<CaptureSurface> surfaces, std::vector<CaptureStart> starts)
        : surfaces_(std::move(surfaces)), starts_(std::move(starts)), captures_{backend}, groups_(count()) {}

    bool finished = false;

    StepRecord step(const RegisterOptions& options, Watch watch, Registration& result) {
        if (std::ssize(captures_.all) < count()) return thin();
        if (described_ < count()) return describe();
        if (pair_ < pairs_.size()) return search(options, watch);
        if (!joint_) return assemble(options);
        if (!joint_->finished()) return joint_->iterate(watch);
        return finish(result);
    }

    [[nodiscard]] float progress() const {
        constexpr float kPreparingShare = 0.1f, kPairingShare = 0.8f;  // Of the time; the rest is joint ICP.
        const float prepared = float(std::ssize(captures_.all) + described_) / float(2 * count());
        const float paired =
            pairs_.empty() ? 0 : (float(pair_) + (search_ ? search_->progress() : 0)) / float(pairs_.size());
        return finished ? 1 : kPreparingShare * prepared + kPairingShare * paired;
    }

private:
    [[nodiscard]] int count() const { return int(surfaces_.size()); }

    StepRecord thin() {
        const int index = int(captures_.all.size());
        const auto& capture = captures_.all.emplace_back(captures_.backend, *surfaces_[index].cloud,
                                                         surfaces_[index].isMeasured);
        if (index + 1 == count() && std::ranges::none_of(captures_.all, &registration::Capture::usable))
            throw Error({.code = "too_few_points",
                         .subject = "The captures",
                         .cause = "none has enough points to form a surface",
                         .remedy = "Reconstruct each capture alone, to see why its cloud is empty."});
        for (int target = 0; target < index; ++target)
            if (capture.usable() && captures_[target].usable()) pairs_.emplace_back(index, target);
        return {
            .phase = "thin",
            .photo = index,
            .values = {{"cell_size", capture.usable() ? registration::cellOfLevel(capture.ownLevel) : 0}}};
    }

    StepRecord describe() {
        registration::Capture& capture = captures_[described_];
        const int points = capture.usable() ? capture.landmarks(capture.ownLevel).places.count() : 0;
        return {.phase = "describe", .photo = described_++, .values = {{"points", points}}};
    }

    /// The last start that names the two, between their own frames.
    [[nodiscard]] std::optional<Link> startFor(int source, int target) const {
        std::optional<Link> link;
        for (const CaptureStart& start : starts_) {
            if (std::minmax(start.source, start.target) != std::minmax(source, target)) continue;
            link = {
                start.source, start.target,
                ownFromCloud(start.target) * start.targetFromSource * inverse(ownFromCloud(start.source))};
        }
        return link;
    }

    [[nodiscard]] Similarity ownFromCloud(int capture) const {
        return {.translation = -captures_[capture].middle};
    }

    StepRecord search(const RegisterOptions& options, Watch watch) {
        const auto [source, target] = pairs_[pair_];
        if (!search_) search_.emplace(captures_, source, target, startFor(source, target), options);
        StepRecord record = search_->step(options, watch);
        if (search_->finished()) {
            candidates_.insert(candidates_.end(), search_->candidates().begin(), search_->candidates().end());
            search_.reset();
            ++pair_;
        }
        return record;
    }

    StepRecord assemble(const RegisterOptions& options) {
        groups_ = registration::assemble(captures_, candidates_, options);
        const auto sizeOf = [&](int group) {
            return captures_[group].usable() ? groups_.members(group).size() : 0;
        };
        group_ = std::ranges::max(groups_.groupOf, {}, sizeOf);
        joint_.emplace(captures_, groups_, group_);
        return {.phase = "assemble", .values = {{"scans", sizeOf(group_)}}};
    }

    [[nodiscard]] CapturePose poseOf(int capture) const {
        CapturePose pose{.middle = captures_[capture].middle};
        double bestMerit = 0;
        for (const Candidate& candidate : candidates_) {
            if ((candidate.link.source != capture && candidate.link.target != capture) ||
                candidate.merit() <= bestMerit)
                continue;
            bestMerit = candidate.merit();
            pose.bestOverlap = candidate.fit.overlap;
            pose.bestAgreement = candidate.fit.agreement();
            pose.bestCanSlide = !candidate.fit.fixesPose();
        }
        const int group = groups_.groupOf[capture];
        if (group != group_) {
            pose.fate = !captures_[capture].usable()        ? CaptureFate::TooFewPoints
                        : groups_.members(group).size() > 1 ? CaptureFate::OtherGroup
                                                            : CaptureFate::FitsNowhere;
            return pose;
        }
        // The group's frame already has the world's unit. Its scales are kept as they are, to the last bit.
        const auto groupFromCloud = [&](int member) {
            return groups_.groupFromCapture[member] * ownFromCloud(member);
        };
        const Similarity first = groupFromCloud(group_);
        pose.worldFromCapture =
            capture == group_
                ? Similarity{.scale = first.scale}
                : inverse(Similarity{1, first.rotation, first.translation}) * groupFromCloud(capture);
        return pose;
    }

    StepRecord finish(Registration& result) {
        for (int capture = 0; capture < count(); ++capture) result.captures.push_back(poseOf(capture));
        for (const auto& [source, target] : pairs_) {
            if (groups_.groupOf[source] != group_ || groups_.groupOf[target] != group_) continue;
            const align::Fit fit = judge(captures_, groups_.linkOf(source, target), registration::Grid::Fine);
            if (fit.overlap < align::kLeastOverlap) continue;
            const auto unit = float(groups_.groupFromCapture[target].scale);
            result.overlaps.push_back({target, source, fit.overlap, unit * fit.residual, fit.unconstrained});
        }
        finished = true;
        return {.phase = "finish", .values = {{"pairs", result.overlaps.size()}}};
    }

    std::vector<CaptureSurface> surfaces_;
    std::vector<CaptureStart> starts_;
    registration::Captures captures_;
    int described_ = 0;
    std::vector<std::pair<int, int>> pairs_;  ///< Source and target.
    std::size_t pair_ = 0;
    std::optional<registration::PairSearch> search_;
    std::vector<Candidate> candidates_;
    registration::Groups groups_;
    int group_ = 0;  ///< The one that is placed.
    std::optional<registration::JointIcp> joint_;
};

RegisterSolver::RegisterSolver(Backend& backend, std::vector<CaptureSurface> captures,
                               const RegisterOptions& options, std::vector<CaptureStart> starts)
    : options_(options) {
    validate(options_.settings());
    require(!captures.empty(), "there is a capture to register");
    for (const CaptureStart& start : starts)
        require(std::isnormal(start.targetFromSource.scale) && start.targetFromSource.scale > 0,
                "a start has a scale");
    work_ = std::make_unique<Work>(backend, std::move(captures), std::move(starts));
}

RegisterSolver::~RegisterSolver() = default;

bool RegisterSolver::finished() const {
    return work_->finished;
}

StepRecord RegisterSolver::step(Watch watch) {
    StepRecord record = work_->step(options_, watch, registration_);
    record.progress = work_->progress();
    return record;
}

}  // namespace maquette
