#include "core/registration/groups.h"

#include <algorithm>
#include <numeric>

#include "core/registration/scales.h"

namespace maquette::registration {
namespace {

/// Nothing if photos tie two measured captures together at a scale that is no ratio of units.
std::optional<Groups> joined(const Captures& captures, Groups groups, const Link& link) {
    constexpr double kMostScaleError = 0.05;  // Depth cameras are off by a few per cent.
    const int source = groups.groupOf[link.source], target = groups.groupOf[link.target];
    const Similarity targetFromSource = groups.groupFromCapture[link.target] * link.targetFromSource *
                                        inverse(groups.groupFromCapture[link.source]);
    for (const int capture : groups.members(source))
        groups.groupFromCapture[capture] = targetFromSource * groups.groupFromCapture[capture];
    const int group = minOf(source, target);
    std::ranges::replace(groups.groupOf, maxOf(source, target), group);
    const int anchor = groups.anchorOf(captures, group);
    const Similarity anchorFromTarget = inverse(groups.groupFromCapture[anchor]);
    for (const int capture : groups.members(group)) {
        Similarity& pose = groups.groupFromCapture[capture];
        pose = capture == anchor ? Similarity{} : anchorFromTarget * pose;
        if (!captures[capture].isMeasured) continue;
        const double ratio = nearestUnitRatio(pose.scale);
        if (std::abs(pose.scale / ratio - 1) > kMostScaleError) return {};
        pose.scale = ratio;
    }
    return groups;
}

}  // namespace

Groups::Groups(int captureCount) : groupOf(captureCount), groupFromCapture(captureCount) {
    std::iota(groupOf.begin(), groupOf.end(), 0);
}

int Groups::anchorOf(const Captures& captures, int group) const {
    return std::ranges::max(members(group), {}, [&](int capture) { return captures[capture].isMeasured; });
}

Link Groups::linkOf(int source, int target) const {
    return {source, target, inverse(groupFromCapture[target]) * groupFromCapture[source]};
}

Groups assemble(Captures& captures, std::vector<Candidate> candidates, const RegisterOptions& options) {
    const auto isGiven = [](const Candidate& candidate) {
        return candidate.start == align::StartKind::Given;
    };
    std::erase_if(candidates, [&](const Candidate& candidate) { return !candidate.isCredible(options); });
    std::ranges::stable_sort(candidates, std::greater(), [&](const Candidate& c) {
        return std::pair{isGiven(c), c.merit()};
    });
    Groups groups(int(captures.all.size()));
    for (const Candidate& candidate : candidates) {
        const int first = groups.groupOf[candidate.link.source],
                  second = groups.groupOf[candidate.link.target];
        if (first == second) continue;
        const std::optional<Groups> trial = joined(captures, groups, candidate.link);
        if (!trial) continue;
        align::Fit total;
        for (const int source : groups.members(first)) {
            for (const int target : groups.members(second)) {
                const align::Fit fit = judge(captures, trial->linkOf(source, target), Grid::Coarse);
                total.shared += fit.shared;
                total.clashing += fit.clashing;
            }
        }
        if (isGiven(candidate) || total.agreement() >= align::kGroupLeniency * options.minAgreement)
            groups = *trial;
    }
    return groups;
}

}  // namespace maquette::registration
