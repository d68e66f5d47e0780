#include "core/registration/pair_search.h"

#include <algorithm>

#include "core/registration/scales.h"

namespace maquette::registration {

using align::StartKind;

PairSearch::PairSearch(Captures& captures, int source, int target, const std::optional<Link>& start,
                       const RegisterOptions& options)
    : captures_(captures), source_(source), target_(target) {
    if (start) {
        addStart(*start, StartKind::Given);
    } else if (options.guesses > 0) {
        rounds_ = scalesToSearch(captures[source], captures[target]);
        const Link asItLies{
            source, target, {.translation = captures[source].middle - captures[target].middle}};
        if (captures.areMeasured(asItLies)) addStart(asItLies, StartKind::AsItLies);
    }
    if (rounds_.empty()) rounds_.emplace_back();
    for (const std::vector<double>& round : rounds_) scaleCount_ += int(round.size());
}

void PairSearch::addStart(const Link& link, StartKind kind) {
    Link start = captures_.isSourceSmaller(link) ? link : link.reversed();
    if (captures_.areMeasured(start))
        start.targetFromSource.scale = nearestUnitRatio(start.targetFromSource.scale);
    starts_.push_back({start, kind});
}

StepRecord PairSearch::step(const RegisterOptions& options, Watch watch) {
    if (icp_ && !icp_->finished()) return icp_->iterate(watch);
    StepRecord record = icp_ ? judge(options) : search(options);
    record.photo = source_;
    record.otherPhoto = target_;
    return record;
}

StepRecord PairSearch::search(const RegisterOptions& options) {
    std::vector<double>& scales = rounds_.front();
    if (!scales.empty()) {
        for (const Link& guess : searchAtScale(captures_, source_, target_, scales.back(), options.guesses))
            addStart(guess, StartKind::Searched);
        scales.pop_back();
        ++searched_;
    }
    StepRecord record{.phase = "search", .values = {{"guesses", starts_.size()}}};
    if (scales.empty()) {
        rounds_.erase(rounds_.begin());
        if (!starts_.empty()) icp_.emplace(captures_, std::exchange(starts_, {}), Grid::Coarse);
    }
    return record;
}

StepRecord PairSearch::judge(const RegisterOptions& options) {
    constexpr int kFinalists = 3;
    const auto isCredible = [&](const Candidate& candidate) { return candidate.isCredible(options); };
    std::vector<Candidate> judged = icp_->judged(kFinalists);
    const bool wasCoarse = icp_->grid() == Grid::Coarse;
    icp_.reset();
    if (wasCoarse) {
        // The fine grid is dear, and seldom changes a verdict by much.
        constexpr double kLeastMeritShare = 0.1;
        const double least = kLeastMeritShare * judged.front().merit();
        std::erase_if(judged, [least](const Candidate& candidate) { return candidate.merit() < least; });
        icp_.emplace(captures_, judged, Grid::Fine);
    } else {
        candidates_.insert(candidates_.end(), judged.begin(), judged.end());
        std::ranges::stable_sort(candidates_, std::greater(), [&](const Candidate& c) {
            return std::pair{isCredible(c), c.merit()};
        });
        judged = candidates_;
        if (isCredible(judged.front())) rounds_.clear();
    }
    const Candidate& best = judged.front();
    return {.phase = "judge",
            .values = {{"overlap", best.fit.overlap},
                       {"agreement", best.fit.agreement()},
                       {"linked", !wasCoarse && isCredible(best) ? 1 : 0}}};
}

}  // namespace maquette::registration
