#pragma once

#include "core/base/random.h"
#include "core/base/vec.h"
#include "core/matching/fit_equations.h"

// RANSAC with local optimisation, for the fits in two_view_models.h. One "team" works on a pair: a warp on
// the device, a thread on the host. Every member runs the same code and gets the same results from:
//
//     team.forEach(count, body)    calls body(i) for each i, and waits for all of them
//     team.sum(count, sums, body)  calls body(i), which adds to `sums`, and totals those
//     team.cheapest(propose)       the cheapest of propose(0) to propose(kRoundSize - 1); the first on a tie
//     team.alone(function)         calls a loop that one member runs by itself, and returns its value
namespace maquette {

inline constexpr int kRoundSize = 32;

/// Matches, as one array for each coordinate.
struct MatchColumns {
    static constexpr int kColumns = 5;
    float* values = nullptr;
    int count = 0;

    MAQUETTE_HD Vec2f first(int i) const { return {values[i], values[count + i]}; }
    MAQUETTE_HD Vec2f second(int i) const { return {values[2 * count + i], values[3 * count + i]}; }
    /// Matches with less doubt are drawn more often.
    MAQUETTE_HD float& doubt(int i) const { return values[4 * count + i]; }
    MAQUETTE_HD void set(int i, Vec2f inFirst, Vec2f inSecond, float itsDoubt) const {
        values[i] = inFirst.x;
        values[count + i] = inFirst.y;
        values[2 * count + i] = inSecond.x;
        values[3 * count + i] = inSecond.y;
        doubt(i) = itsDoubt;
    }
};

template <class Model>
struct Scored {
    Model model;
    /// The sum of the squared errors in units of the bound, each capped at 1: so about the number of
    /// outliers.
    float cost = 1e30f;
};

template <class Team, class Fit>
struct Ransac {
    using Model = typename Fit::Model;
    const Team& team;
    Fit fit;
    MatchColumns matches;
    float maxError = 0;
    std::uint32_t seed = 0;

    /// Stops between the two numbers of rounds, once a better model is unlikely. Requires more matches than
    /// one sample takes.
    MAQUETTE_HD Scored<Model> run(int minRounds, int maxRounds) const {
        Scored<Model> best;
        float bestUnrefinedCost = best.cost;
        for (int round = 0; round < maxRounds && (round < minRounds || !isSure(best, round)); ++round) {
            const Scored<Model> drawn = team.cheapest([&](int i) { return propose(round * kRoundSize + i); });
            if (drawn.cost >= (round < minRounds ? float(matches.count) : bestUnrefinedCost)) continue;
            bestUnrefinedCost = minOf(bestUnrefinedCost, drawn.cost);
            const Scored<Model> improved = refined(drawn.model, 1);
            if (drawn.cost < best.cost) best = drawn;
            if (improved.cost < best.cost) best = improved;
        }
        return best;
    }

    /// Levenberg-Marquardt on the Geman-McClure loss, whose scale is `reach` times the bound.
    MAQUETTE_HD Scored<Model> refined(Model model, float reach) const {
        constexpr int kMaxIterations = 10;
        constexpr float kLeastDamping = 2e-7f, kLeastGain = 0.02f;
        FitEquations<Fit::kUnknowns> equations;
        equations.cost() = 1e30f;
        Model trial = model;
        float damping = kLeastDamping;
        for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
            auto atTrial = linearised(trial, reach * maxError);
            const float gain = equations.cost() - atTrial.cost();
            if (gain > 0) {
                model = trial;
                equations = atTrial;
            }
            if (std::abs(gain) < kLeastGain) break;
            damping = gain > 0 ? maxOf(damping / 10, kLeastDamping) : damping * 30;
            trial = fit.stepped(model, equations, damping);
        }
        Sums<float, 1> cost;
        team.sum(matches.count, cost, [&](int i) { cost[0] += cappedCost(model, i); });
        return {model, cost[0]};
    }

    MAQUETTE_HD float cappedCost(const Model& model, int i) const {
        const float cost =
            fit.squaredError(model, matches.first(i), matches.second(i)) * (1 / square(maxError));
        return cost < 1 ? cost : 1;  // In this order, NaN counts as an outlier.
    }

private:
    /// Whether a sample of inliers alone would have been drawn by now, with a chance of 99.9 %.
    MAQUETTE_HD bool isSure(const Scored<Model>& best, int rounds) const {
        const float inlierShare = maxOf(0.f, 1 - best.cost / float(matches.count));
        float chance = 1;
        for (int i = 0; i < Fit::kSampleSize; ++i) chance *= inlierShare;
        return chance * float(rounds * kRoundSize) > 7;
    }

    /// The least doubtful of a few matches drawn at random, but none of those already taken.
    MAQUETTE_HD int draw(Random& random, int entrants, const int* taken, int takenCount) const {
        int index = random.below(matches.count);
        for (int i = 1; i < entrants; ++i)
            if (const int rival = random.below(matches.count); matches.doubt(rival) < matches.doubt(index))
                index = rival;
        for (int i = 0; i < takenCount; ++i) {
            if (taken[i] != index) continue;
            index = (index + 1) % matches.count;
            i = -1;
        }
        return index;
    }

    MAQUETTE_HD Scored<Model> propose(int number) const {
        Random random(seed, number, Fit::kSampleSize);
        int indices[Fit::kSampleSize] = {};
        Vec2f first[Fit::kSampleSize], second[Fit::kSampleSize];
        for (int i = 0; i < Fit::kSampleSize; ++i) {
            indices[i] = draw(random, 1 << (number % 4), indices, i);
            first[i] = matches.first(indices[i]);
            second[i] = matches.second(indices[i]);
        }
        Model models[Fit::kMaxSolutions];
        Scored<Model> best;
        for (int i = 0, count = fit.solve(first, second, models); i < count; ++i) {
            const float cost = team.alone([&] { return costOf(models[i]); });
            if (cost < best.cost) best = {models[i], cost};
        }
        return best;
    }

    MAQUETTE_HD float costOf(Model model) const {
        // Whole numbers may be added in any order, so the host does several matches at once.
        constexpr float kUnit = 1024;
        int cost = 0;
        for (int i = 0; i < matches.count; ++i) cost += int(cappedCost(model, i) * kUnit);
        return float(cost) / kUnit;
    }

    MAQUETTE_HD FitEquations<Fit::kUnknowns> linearised(const Model& model, float scale) const {
        constexpr float kFarthest = 36;  // Squared, in scales: beyond it a match has no pull.
        FitEquations<Fit::kUnknowns> equations;
        team.sum(matches.count, equations.sums, [&](int i) {
            const float error = fit.squaredError(model, matches.first(i), matches.second(i)) / square(scale);
            const float nearness = 1 / (1 + (error < kFarthest ? error : kFarthest));
            equations.cost() += 1 - nearness;
            if (error < kFarthest)
                fit.linearise(model, matches.first(i), matches.second(i), square(nearness), equations);
        });
        return equations;
    }
};

}  // namespace maquette
