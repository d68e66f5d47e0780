#pragma once

#include <optional>

#include "core/splat/scene.h"
#include "ui/render/layers.h"
#include "ui/session/worker.h"

namespace maquette {

class SplatPainter;

/// Splats that never change, in the back end's memory.
struct ShownSplats {
    std::shared_ptr<const void> owner;  ///< Keeps the spans alive.
    SplatSpans spans;
    SplatSky sky;
};

/// Has the back end draw a viewport's splats beside the window's thread, one picture at a time.
class SplatPictures {
public:
    struct Shot {
        ShownSplats splats;
        SplatCamera camera;
        float retreat = 0;  ///< How far the camera stands behind the viewport's.
        SplatExposure exposure;

        [[nodiscard]] bool operator==(const Shot& other) const;
    };
    struct Picture {
        Shot shot;
        ArrayRef colors, depths;
        bool isCoarse = false;
        double seconds = 0;
    };

    SplatPictures(Backend& backend, std::function<void()> onPicture,
                  std::function<void(const ErrorInfo&)> onError);

    /// The newest there is, or null; if it is not the one wanted, that is started. Where pictures take long,
    /// a coarse one comes first.
    [[nodiscard]] const Picture* latest(const Shot& wanted);
    /// The one wanted, now, unless it cannot be drawn.
    [[nodiscard]] const Picture* exact(const Shot& wanted);

private:
    Backend& backend_;
    std::function<void()> onPicture_;
    std::shared_ptr<SplatPainter> painter_;  ///< The worker's.
    std::optional<Picture> picture_;
    bool hasFailed_ = false;
    double fineSeconds_ = 0;
    Worker worker_;
};

/// Its positions, if it has any, are the splats' centres, for the lasso.
struct SplatLayer : PointsLayer {
    ShownSplats splats;
    ArrayRef shapes;  ///< `Splat`.
    std::function<SplatExposure()> exposure;
    SplatPictures* pictures = nullptr;

    void draw(Renderer& renderer) const override;
    std::vector<Vec3f> samplePositions(Transfer& transfer) const override;
};

}  // namespace maquette
