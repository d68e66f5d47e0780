#pragma once

#include "core/base/setting.h"

namespace maquette {

enum class IcpMetric { Auto, PointToPlane, Generalised };

struct AlignOptions {
    IcpMetric metric = IcpMetric::Auto;
    int guesses = 4;
    int iterations = 30;
    float minOverlap = 0.1f;
    float minAgreement = 0.75f;
    int seed = 0;
    bool trustsSystem = true;

    [[nodiscard]] std::vector<Setting> settings() {
        return {
            choiceSetting(
                "align.metric", metric, {"auto", "point_to_plane", "generalised"},
                "The kind of ICP; auto is point-to-plane for pairs, and generalised for all scans jointly."),
            integerSetting("align.guesses", guesses, 0, 64,
                           "Poses that the search offers for each pair; with 0, scans start as they lie."),
            integerSetting("align.iterations", iterations, 1, 1000,
                           "The most iterations of ICP, for a pair and for all scans jointly."),
            realSetting("align.min_overlap", minOverlap, 0, 1,
                        "The share of a scan that must lie on another."),
            realSetting("align.min_agreement", minAgreement, 0, 1,
                        "Where two scans come close, the share of their points that must coincide."),
            integerSetting("align.seed", seed, 0, 1'000'000'000, "The seed of the search's random choices."),
            flagSetting("align.trust_system", trustsSystem,
                        "Scans that all name one projected coordinate system stay where they lie."),
        };
    }
};

}  // namespace maquette
