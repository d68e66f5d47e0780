#include "core/align/search.h"

#include <algorithm>

#include "core/base/launch.h"
#include "core/sfm/similarity_fit.h"

namespace maquette::align {
namespace {

constexpr int kFewestMatches = 8;
/// A match agrees with a pose if it misses by less than this, and its axes are within about 37°.
constexpr float kAgreeingCells = 2, kAgreeingCosine = 0.8f;
/// A seed that a guess puts this near would only give that guess again.
constexpr float kExplainedCells = 3;
constexpr float kAlikeCells = 5;  ///< ICP takes two poses this near to the same place.

struct Guess {
    Rigid3f targetFromSource;
    int support = 0;
};

float missOf(const Rigid3f& targetFromSource, const Match& match) {
    return norm(targetFromSource * match.source.point - match.target.point);
}

/// Fits the vote's pose to the matches that agree with it. At first they may miss by more the farther they
/// are from the seed, since its axis is a few degrees off.
Guess refined(const Vote& vote, const std::vector<Match>& matches, float cell) {
    const Match& seed = matches[vote.match];
    const Mat3f rotation = transposed(frameAround(seed.target.axis)) *
                           rotationFromAxisAngle(Vec3f{0, 0, vote.angle}) * frameAround(seed.source.axis);
    Guess guess{{rotation, seed.target.point - rotation * seed.source.point}};
    for (const float spread : {0.15f, 0.05f, 0.0f}) {
        std::vector<Vec3d> sources, targets;
        for (const Match& match : matches) {
            if (missOf(guess.targetFromSource, match) >
                    kAgreeingCells * cell + spread * norm(match.source.point - seed.source.point) ||
                std::abs(dot(guess.targetFromSource.rotation * match.source.axis, match.target.axis)) <
                    kAgreeingCosine)
                continue;
            sources.push_back(match.source.point.as<double>());
            targets.push_back(match.target.point.as<double>());
        }
        if (std::ssize(sources) < kFewestMatches) return {};
        guess = {fitRigid(sources, targets).as<float>(), int(sources.size())};
    }
    return guess;
}

bool areAlike(const Rigid3f& a, const Rigid3f& b, float radius, float cell) {
    return norm(a.translation - b.translation) +
               radius * norm(axisAngleOf(a.rotation * transposed(b.rotation))) <
           kAlikeCells * cell;
}

}  // namespace

std::vector<Rigid3d> searchPoses(Backend& backend, const Landmarks& source, const Landmarks& target,
                                 float radius, float cell, int most, int seed) {
    constexpr int kSeeds = 800, kTrialsPerGuess = 6;
    const int count = source.places.count(), stride = ceilDiv(count, kSeeds);
    Buffer<Match> matched(backend, count);
    forEach(backend, count,
            MatchLandmarks{source.places, target.places, source.descriptors, target.descriptors, matched});
    Buffer<Vote> voted(backend, count / stride);
    forEach(backend, voted.count(), VoteOnTurns{matched, cell, stride, std::uint32_t(seed), voted});
    const std::vector<Match> matches = matched.download();
    std::vector<Vote> votes = voted.download();
    std::ranges::stable_sort(votes, std::greater(), &Vote::count);

    std::vector<Guess> guesses;
    int trials = 0;
    for (const Vote& vote : votes) {
        if (vote.count < kFewestMatches / 2 || trials == kTrialsPerGuess * most) break;
        const auto explains = [&](const Guess& g) {
            return missOf(g.targetFromSource, matches[vote.match]) < kExplainedCells * cell;
        };
        if (std::ranges::any_of(guesses, explains)) continue;
        ++trials;
        if (const Guess guess = refined(vote, matches, cell); guess.support > 0) guesses.push_back(guess);
    }
    std::ranges::stable_sort(guesses, std::greater(), &Guess::support);
    std::vector<Rigid3d> poses;
    for (const Guess& guess : guesses) {
        const auto repeats = [&](const Rigid3d& pose) {
            return areAlike(pose.as<float>(), guess.targetFromSource, radius, cell);
        };
        if (std::ssize(poses) == most || std::ranges::any_of(poses, repeats)) continue;
        const Rigid3d pose = guess.targetFromSource.as<double>();
        poses.push_back({orthonormalised(pose.rotation), pose.translation});
    }
    return poses;
}

}  // namespace maquette::align
