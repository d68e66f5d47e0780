#pragma once

#include "core/icp/projective_pairs.h"

namespace maquette::icp {

/// Where an alignment stands. It stays in the back end's memory between steps.
struct AlignState {
    Rigid3f targetFromSource;
    float brightness = 0;
    int iteration = 0;  ///< The next one, counted over all levels. A level that settles skips its rest.
    int level = 0;      ///< Of the last one.
    MotionSums sums;    ///< Of the last one.
};

/// For `runTuned`: iterations of pairing, summing, solving and moving, with no word to the host in between.
struct Align {
    PairRules levels[kPyramidLevels];
    int ends[kPyramidLevels] = {};  ///< The iteration at which each level gives way to the next finer one.
    float toleranceM = 0;
    int maxSteps = 0;
    bool resume = false;  ///< Goes on from `state`, and not from `start`.
    Rigid3f start;
    Span<AlignState> state;

    MAQUETTE_HD AlignState initialState() const { return resume ? state[0] : AlignState{start}; }
    MAQUETTE_HD bool finished(int iteration) const { return iteration >= ends[0]; }
    MAQUETTE_HD int levelOf(int iteration) const {
        return iteration < ends[2] ? 2 : (iteration < ends[1] ? 1 : 0);
    }

    /// Takes the step that `now.sums` asks for.
    MAQUETTE_HD void advance(AlignState& now) const {
        const Twist twist = solveMotion(now.sums);
        now.targetFromSource = motionOf(twist) * now.targetFromSource;
        now.brightness += now.sums[kGreyErrorSlot] / maxOf(now.sums[kGreyWeightSlot], 1e-20f);
        now.level = levelOf(now.iteration);
        const float moved = squaredNorm(twist.turn) + squaredNorm(twist.shift);
        now.iteration =
            moved < square(toleranceM * float(1 << now.level)) ? ends[now.level] : now.iteration + 1;
    }

    void runOnCpu() const;
};

/// For `sumOver` a level's pixels: what tells a good alignment from a bad one.
struct Assess {
    enum Slot { kMeasured = MotionSums::kCount, kLanded, kClose, kGreys, kA, kB, kAa, kBb, kAb, kSlots };
    using Sum = Sums<float, kSlots>;
    PairRules rules;
    Span<const AlignState> state;

    /// Noise tilts normals, which would make a wall seem to hold in all directions. Only what the two
    /// gradients share is counted: ab' + ba' is proportional to the square of a + b less that of a - b.
    static MAQUETTE_HD void addShared(Sum& sum, Vec3f point, Vec3f a, Vec3f b, float weight) {
        addResidual(sum, point, a + b, 0.0f, weight / 4);
        addResidual(sum, point, a - b, 0.0f, -weight / 4);
    }

    MAQUETTE_HD void operator()(int i, Sum& sum) const {
        constexpr float kCloseDeviations = 3;
        const Texel<float> source = rules.source.texels[i];
        if (source.depth <= 0) return;
        const int y = i / rules.source.camera.width, x = i - y * rules.source.camera.width;
        const Rigid3f& pose = state[0].targetFromSource;
        const Pair<float> pair = pairUp(rules, pose, float(x), float(y), source, FetchTexel{});
        const float noise = depthNoise(pair.point.z);
        sum[kMeasured] += 1;
        if (pair.landed == 0 || squaredNorm(pair.target.normal) == 0) return;
        sum[kLanded] += 1;
        if (pair.near == 0 || std::abs(pair.residual) > kCloseDeviations * noise) return;
        sum[kClose] += 1;
        addShared(sum, pair.point, pair.normal, pair.target.normal, pair.parallel / square(noise));
        if (source.hasColor * pair.target.hasColor * rules.colorWeight == 0) return;

        const Vec3f slope = pose.rotation * Vec3f{source.slope.x, source.slope.y, 0};
        addShared(sum, pair.point, greyGradient(rules.target.camera, pair, Vec2f{slope.x, slope.y}),
                  greyGradient(rules.target.camera, pair, pair.target.slope), rules.colorWeight);
        const float a = source.grey - 128, b = a + pair.greyResidual;
        sum[kGreys] += 1;
        sum[kA] += a;
        sum[kB] += b;
        sum[kAa] += a * a;
        sum[kBb] += b * b;
        sum[kAb] += a * b;
    }
};

/// The arrays of an `icp` snapshot, from one pixel in `stride` each way.
struct DrawPairs {
    PairRules rules;
    Span<const AlignState> state;
    Rigid3f worldFromTarget;
    int stride, columns;
    Span<Vec3f> source, target, partners;
    Span<float> residuals;
    Span<PairFate> fates;

    MAQUETTE_HD Vec3f shown(Vec3f point, float exists) const {
        return exists > 0 ? worldFromTarget * point : Vec3f{NAN, NAN, NAN};
    }
    MAQUETTE_HD void operator()(int column, int row) const {
        const int x = column * stride, y = row * stride, i = row * columns + column;
        const Texel<float> texel = rules.source(x, y);
        const Pair<float> pair =
            pairUp(rules, state[0].targetFromSource, float(x), float(y), texel, FetchTexel{});
        const float targetDepth = rules.target(x, y).depth;
        source[i] = shown(pair.point, texel.depth);
        target[i] = shown(vertexOf(rules.target.camera, float(x), float(y), targetDepth), targetDepth);
        partners[i] = shown(pair.partner, pair.landed);
        residuals[i] = pair.residual * pair.landed;
        const bool atEdge = squaredNorm(pair.normal) * squaredNorm(pair.target.normal) == 0;
        fates[i] = texel.depth <= 0     ? PairFate::NoData
                   : pair.landed == 0   ? PairFate::NoPartner
                   : pair.near == 0     ? PairFate::TooFar
                   : atEdge             ? PairFate::Border
                   : pair.parallel == 0 ? PairFate::NormalsDisagree
                                        : PairFate::Inlier;
    }
};

}  // namespace maquette::icp
