#include "core/registration/scales.h"

#include <algorithm>
#include <optional>

#include "core/align/search.h"

namespace maquette::registration {
namespace {

/// The larger capture is searched at up to 32 times the cells of its whole level, and the smaller at down to
/// a quarter. So one may be eleven times as wide as the other.
constexpr int kMostFinerLevels = 10, kMostCoarserLevels = 4;

std::vector<double> unitRatios() {
    constexpr double kUnitsMm[] = {1000, 304.8, 25.4, 10, 1};
    std::vector<double> ratios;
    for (const double source : kUnitsMm)
        for (const double target : kUnitsMm)
            if (source != target) ratios.push_back(source / target);
    return ratios;
}

/// The source's level for a search at `scale`: the smaller capture's own, as far as the larger can follow.
std::optional<int> sourceLevelFor(const Capture& source, const Capture& target, double scale) {
    const int step = levelOfCell(scale);
    const auto finestOf = [](const Capture& c) {
        return maxOf(c.finestLevel, c.wholeLevel - kMostFinerLevels);
    };
    const int whole = minOf(source.wholeLevel, target.wholeLevel - step);
    const int own = whole == source.wholeLevel ? source.ownLevel : target.ownLevel - step;
    const int level = std::max({own, finestOf(source), finestOf(target) - step});
    return level <= whole + kMostCoarserLevels ? std::optional(level) : std::nullopt;
}

}  // namespace

double nearestUnitRatio(double scale) {
    std::vector<double> ratios = unitRatios();
    ratios.push_back(1);
    return std::ranges::min(ratios, {}, [scale](double ratio) { return std::abs(std::log(ratio / scale)); });
}

std::vector<std::vector<double>> scalesToSearch(const Capture& source, const Capture& target) {
    std::vector<std::vector<double>> rounds(1);
    if (source.isMeasured && target.isMeasured) {
        rounds = {{1.0}, unitRatios()};
    } else {
        constexpr int kWidest = kMostFinerLevels + kMostCoarserLevels;
        for (int step = -kWidest; step <= kWidest; ++step)
            rounds[0].push_back(cellOfLevel(target.wholeLevel - source.wholeLevel + step));
    }
    for (std::vector<double>& round : rounds)
        std::erase_if(round, [&](double scale) { return !sourceLevelFor(source, target, scale); });
    std::erase(rounds, std::vector<double>{});
    return rounds;
}

std::vector<Link> searchAtScale(Captures& captures, int source, int target, double scale, int most) {
    int sourceLevel = sourceLevelFor(captures[source], captures[target], scale).value();
    int targetLevel = sourceLevel + levelOfCell(scale);
    if (!captures.isSourceSmaller({source, target, {.scale = scale}})) {
        std::swap(source, target);
        std::swap(sourceLevel, targetLevel);
        scale = 1 / scale;
    }
    const align::Landmarks &from = captures[source].landmarks(sourceLevel),
                           &to = captures[target].landmarks(targetLevel);
    if (from.places.empty() || to.places.empty()) return {};
    std::vector<Link> guesses;
    for (const Rigid3d& pose : align::searchPoses(
             captures.backend, from, to, captures[source].radius / cellOfLevel(sourceLevel), 1, most, 0))
        guesses.push_back(
            {source, target, {scale, pose.rotation, pose.translation * double(cellOfLevel(targetLevel))}});
    return guesses;
}

}  // namespace maquette::registration
