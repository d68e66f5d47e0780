#pragma once

#include <functional>

#include "core/stereo/overlap.h"
#include "core/stereo/patch_match.h"

namespace maquette {

/// A photo's map after one pass, and the maps of `ViewPlan::overlaps` after the same.
struct OverlappingMaps {
    std::shared_ptr<const StereoMap> own;
    std::vector<std::shared_ptr<const StereoMap>> others;
};

struct FilterInput {
    OverlappingMaps fine;
    std::vector<OverlappingMaps> coarse;  ///< Of the first pass, scale by scale, the finest first.
};
using MatchedMapsOf = std::function<std::shared_ptr<const MatchedMaps>(int photo, int pass)>;
[[nodiscard]] FilterInput filterInputOf(int photo, const ViewPlan& plan, const MatchedMapsOf& matched);

/// In one step, keeps of a map what was measured and what the overlapping maps confirm, without speckles.
/// Rough ground gets the depths of a coarser scale, and bare areas get guesses.
class DepthFilter final : public Solver {
public:
    /// The plan must outlive the solver. Without the photo there are no `coarse` maps, nothing is added, and
    /// no sky is found.
    DepthFilter(Backend& backend, const ViewPlan& plan, OverlappingMaps maps, const DepthOptions& options,
                std::shared_ptr<const StereoPhoto> photo = {}, std::vector<OverlappingMaps> coarse = {});

    bool finished() const override { return finished_; }
    StepRecord step(Watch watch) override;

    DepthOptions& options() { return options_; }
    /// Requires `finished()`.
    [[nodiscard]] StereoMap takeResult() { return std::move(result_); }

private:
    [[nodiscard]] StereoMap confirmed(const OverlappingMaps& maps, const stereo::Tolerance& tolerance) const;
    void dropSpeckles(StereoMap& map, int enough) const;
    void addRough(const OverlappingMaps& coarse);
    void describe(StepRecord& record, Watch watch) const;

    Backend& backend_;
    const ViewPlan& plan_;
    OverlappingMaps maps_;
    std::vector<OverlappingMaps> coarse_;
    std::shared_ptr<const StereoPhoto> photo_;
    DepthOptions options_;
    StereoMap result_;
    bool finished_ = false;
};

/// A filtered map as docs/snapshots.md lays it out.
[[nodiscard]] std::shared_ptr<const Snapshot> snapshotOf(Backend& backend, const StereoMap& map);

/// The number of pixels that have a depth.
[[nodiscard]] int countDepths(Backend& backend, const DepthMap& map);

}  // namespace maquette
