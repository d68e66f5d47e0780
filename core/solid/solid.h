#pragma once

#include "core/base/error.h"
#include "core/base/geometry.h"
#include "core/base/setting.h"
#include "core/base/similarity.h"
#include "core/base/solver.h"

namespace maquette {

struct SolidOptions {
    int resolution = 0;
    bool flatBase = true;
    bool paintInvented = false;

    [[nodiscard]] std::vector<Setting> settings() {
        return {
            integerSetting("solid.resolution", resolution, 0, 1024,
                           "Cells along the solid's longest side; 0 follows the size of the mesh's faces."),
            flagSetting("solid.flat_base", flatBase,
                        "Closes the object with a flat base where it is open underneath."),
            flagSetting("solid.paint_invented", paintInvented,
                        "Paints the surface that was not measured magenta.")};
    }
};

/// The colour that marks what was not measured.
inline constexpr Rgba8 kInventedColor{214, 92, 190};

/// One closed, manifold, outward piece that does not cut itself.
struct SolidBody {
    /// In the model's unit. A flat base has exactly z = 0. Deviations are negative where it is invented.
    Geometry shape;
    Similarity worldFromShape;
};

/// In the model's unit. Shares are of an area.
struct SolidFigures {
    double volume = 0, area = 0, cellSize = 0;
    double invented = 0;  ///< The share of the solid that was not measured, with the base.
    double base = 0;      ///< The share that is its flat base.
    double spanned = 0;   ///< The share, of all but the base, that closes the mesh's holes.
    /// The share of the measured mesh that lies outside the solid, or flat on the floor.
    double leftOut = 0;
};

/// How the user sees the world.
struct SolidFrame {
    Similarity modelFromWorld;
    bool hasGround = false;  ///< Whether z = 0 is known to be what the object stood on.
};

/// Closes a mesh, which may have holes and may cut itself. docs/methods.md describes the method.
class SolidSolver final : public Solver {
public:
    /// Colours and deviations are optional.
    SolidSolver(Backend& backend, Geometry mesh, const SolidFrame& frame = {},
                const SolidOptions& options = {});
    ~SolidSolver() override;

    /// The first step reads the resolution and the base.
    [[nodiscard]] SolidOptions& options() { return options_; }
    [[nodiscard]] bool finished() const override { return phase_ == Phase::Done; }
    /// Throws the Errors `no_single_object` and `open_sheet`.
    StepRecord step(Watch watch) override;

    /// These require `finished()`.
    [[nodiscard]] const SolidFigures& figures() const { return figures_; }
    [[nodiscard]] std::vector<Warning> warnings() const;
    [[nodiscard]] SolidBody takeBody() { return std::move(body_); }

private:
    enum class Phase { Stand, Fill, Contour, Judge, Done };
    struct Work;

    StepRecord stand(Watch watch);
    StepRecord fill(Watch watch);
    StepRecord contour(Watch watch);
    StepRecord judge(Watch watch);
    [[nodiscard]] std::shared_ptr<const Snapshot> snapshotOf(Geometry shape) const;

    Backend& backend_;
    SolidOptions options_;
    Phase phase_ = Phase::Stand;
    std::unique_ptr<Work> work_;
    SolidBody body_;
    SolidFigures figures_;
};

/// The vertices' colours, with `kInventedColor` where their deviations are negative.
[[nodiscard]] std::vector<Rgba8> markedColors(std::vector<Rgba8> colors,
                                              const std::vector<float>& deviations);

}  // namespace maquette
