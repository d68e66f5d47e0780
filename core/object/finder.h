#pragma once

#include "core/base/geometry.h"
#include "core/base/solver.h"
#include "core/object/sketch.h"

namespace maquette {

/// Tells the thing that a capture is of from its support and its surroundings. docs/methods.md describes the
/// method.
class ObjectFinder final : public Solver {
public:
    /// The cloud and the poses must outlive the steps. There may be no maps. There is no gaze for
    /// poses that are not those of cameras.
    ObjectFinder(Backend& backend, const DeviceCloud& cloud, object::DepthMaps maps, const SparseModel& poses,
                 std::optional<object::Gaze> gaze, const ObjectOptions& options = {});

    [[nodiscard]] ObjectOptions& options() { return options_; }
    [[nodiscard]] bool finished() const override { return phase_ == Phase::Done; }
    /// Throws the Error `no_object`.
    StepRecord step(Watch watch) override;

    /// These require `finished()`.
    [[nodiscard]] const FoundObject& found() const { return found_; }
    /// The part of the scene that was searched, with a colour for each of object, support and the rest.
    [[nodiscard]] DeviceCloud picture(const Similarity& frame = {}) const;

private:
    enum class Phase { Look, Support, Choose, Done };

    void look();
    void findSupports();
    void choose();
    /// Of what lies before the supports, by attention, the most first.
    [[nodiscard]] std::vector<object::Members> piecesBefore(const std::vector<SupportPlane>& supports) const;
    [[nodiscard]] bool isBounded(const object::Members& piece) const;
    [[nodiscard]] bool isOneOfManyOnABase(const std::vector<object::Members>& pieces) const;
    void gather(const std::vector<object::Members>& pieces);

    Backend& backend_;
    const DeviceCloud& cloud_;
    object::DepthMaps maps_;
    const SparseModel& poses_;
    std::optional<object::Gaze> gaze_;
    ObjectOptions options_;
    Phase phase_ = Phase::Look;
    Vec3f focus_;
    float radius_ = 0;
    object::Sketch sketch_;
    object::Members members_;
    FoundObject found_;
};

/// What the cameras look at. Throws the Error `no_object` unless they go round it.
[[nodiscard]] object::Gaze requiredGaze(const SparseModel& cameras);

}  // namespace maquette
