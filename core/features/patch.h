#pragma once

#include "core/base/keypoint.h"
#include "core/base/wide.h"
#include "core/features/scale_space.h"

// A patch kernel does the work of one keypoint with a team: a block of threads on the device, one thread on
// the CPU. It declares the `Scratch` memory that the team shares, and `run(index, team, scratch)`. Only
// bodies passed to `team.share(count, body)` may write; all of one have run before the next starts.
// `shareWide` is the same for a body that takes `OneElement` or `EightElements`.
namespace maquette {

/// Makes a patch kernel fit `forEach`.
template <class Kernel>
struct PerPatch {
    Kernel kernel;

    void operator()(int index) const;
};

/// Reads a scale space in a keypoint's own frame: x along its angle, and its scale as the unit of length.
class PatchFrame {
public:
    /// Picks the level whose blur is nearest to `blur` units.
    MAQUETTE_HD PatchFrame(const ScaleSpaceView& space, const Keypoint& keypoint, float blur) {
        constexpr int kPerOctave = ScaleSpaceView::kLevelsPerDoubling;
        const float ratio = blur * keypoint.scale / (ScaleSpaceView::kFirstBlur * space.firstSpacing.x);
        const int steps = int(maxOf(kPerOctave * std::log2(ratio) + 0.5f, 0.0f));
        const int octave = clampTo((steps - 1) / kPerOctave, 0, space.octaveCount - 1);
        image_ = space.level(octave, minOf(steps - octave * kPerOctave, ScaleSpaceView::kLevels - 1));
        centre_ = space.octaveFromImage(octave, keypoint.position) + Vec2f{0.5f, 0.5f};
        axis_ = Vec2f{std::cos(keypoint.angle), std::sin(keypoint.angle)} *
                (keypoint.scale / space.spacing(octave).x);
    }

    template <class Real>
    MAQUETTE_HD Real at(Real u, Real v) const {
        return sampleBilinear(image_, centre_.x + u * axis_.x - v * axis_.y,
                              centre_.y + u * axis_.y + v * axis_.x);
    }

    /// Fills a square grid of samples that lie `step` units apart, centred on the keypoint.
    template <int Side, class Team>
    MAQUETTE_HD void sample(const Team& team, float step, float* samples) const {
        team.shareWide(Side * Side, [&](auto place) {
            using Real = typename decltype(place)::Real;
            constexpr float kMiddle = 0.5f * (Side - 1);
            const auto row = place.index() / Side, column = place.index() - row * Side;
            place.write(samples, at((Real(column) - kMiddle) * step, (Real(row) - kMiddle) * step));
        });
    }

private:
    ImageView<const float> image_;
    Vec2f centre_, axis_;
};

/// The direction of a vector in turns, from 0 to 1, to a thousandth of a turn; without branches.
MAQUETTE_HD float turnsOf(float x, float y) {
    const float ax = std::abs(x), ay = std::abs(y);
    const float slope = minOf(ax, ay) / maxOf(maxOf(ax, ay), 1e-20f);
    const float eighth = slope * (0.125f + (1 - slope) * (0.0389f + 0.0106f * slope));
    const float quarter = ay > ax ? 0.25f - eighth : eighth;
    const float half = x < 0 ? 0.5f - quarter : quarter;
    return y < 0 ? 1 - half : half;
}

/// The gradients between the samples of a square patch.
template <int Side>
struct PatchGradients {
    float samples[(Side + 1) * (Side + 1)];
    float strength[Side * Side];
    float turns[Side * Side];

    template <class Team>
    MAQUETTE_HD void measure(const Team& team, const PatchFrame& frame, float step) {
        frame.sample<Side + 1>(team, step, samples);
        team.share(Side * Side, [&](int i) {
            const float* corner = samples + i + i / Side;
            const float falling = corner[Side + 2] - corner[0], rising = corner[1] - corner[Side + 1];
            strength[i] = falling + rising;
            turns[i] = falling - rising;
        });
        team.share(Side * Side, [&](int i) {
            const float x = strength[i], y = turns[i];
            strength[i] = std::sqrt(x * x + y * y);
            turns[i] = turnsOf(x, y);
        });
    }

    /// Shares a gradient's weight between the two nearest of `Bins` directions.
    template <int Bins>
    MAQUETTE_HD void vote(int x, int y, float weight, float* histogram) const {
        const float at = turns[y * Side + x] * Bins, amount = weight * strength[y * Side + x];
        const unsigned bin = unsigned(int(at));
        const float upper = amount * (at - float(int(at)));
        histogram[bin % Bins] += amount - upper;
        histogram[(bin + 1) % Bins] += upper;
    }
};

}  // namespace maquette
