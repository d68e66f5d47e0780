#pragma once

#include "core/base/setting.h"

namespace maquette {

struct RegisterOptions {
    int guesses = 4;
    float minOverlap = 0.1f;
    float minAgreement = 0.75f;
    /// The captures are of one object without its support. Its upper and lower halves then hold each other
    /// only along a rim, which the test against things that merely share a floor would take for chance.
    bool areIsolated = false;

    [[nodiscard]] std::vector<Setting> settings() {
        return {
            integerSetting("register.guesses", guesses, 0, 64,
                           "Poses that the search offers for two captures; with 0, only starts are used."),
            realSetting("register.min_overlap", minOverlap, 0, 1,
                        "The share of a capture that must lie on another."),
            realSetting("register.min_agreement", minAgreement, 0, 1,
                        "Where two captures come close, the share of their points that must coincide."),
        };
    }
};

}  // namespace maquette
