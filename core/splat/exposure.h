#pragma once

#include "core/splat/harmonics.h"
#include "core/splat/scene.h"

namespace maquette {

struct SplatView {
    SplatCamera camera;
    bool isHeldOut = false;  ///< Its photo is only ever compared with the result.
};

/// Gives each view that is held out the exposure that the others suggest: those before and after it in the
/// list, and those that stand and look alike. Each source counts as far as it predicts the known exposures.
void guessHeldOutExposures(const std::vector<SplatView>& views, std::vector<SplatExposure>& exposures);

/// Moves the mean exposure of the views that are not held out into the splats' colours.
void centreExposures(const std::vector<SplatView>& views, SplatScene& scene);

namespace splat {

struct ExposeColors {
    SplatExposure exposure;
    Span<SplatColor> colors;

    MAQUETTE_HD void operator()(int i) const {
        const int channel = i % 3;
        float* const terms = colors[i / 3].terms[channel];
        for (int term = 0; term < SplatColor::kTerms; ++term) terms[term] *= exposure.gain[channel];
        terms[0] += (exposure.of(kMidGrey, channel) - kMidGrey) / kConstantHarmonic;
    }
};

}  // namespace splat
}  // namespace maquette
