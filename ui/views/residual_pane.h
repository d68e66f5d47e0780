#pragma once

#include "ui/render/image_canvas.h"
#include "ui/session/session.h"
#include "ui/views/algorithm_view.h"
#include "ui/views/camera_scene.h"

namespace maquette {

/// The selected photo above its neighbour, each with its residuals.
class ResidualPane : public ImageCanvas {
public:
    explicit ResidualPane(Session& session);

    [[nodiscard]] std::vector<int> photos() const;
    /// Cheap when nothing has changed. A scale without a title gets no legend.
    void refresh(const std::shared_ptr<const CameraScene>& scene, const ColorScale& scale);

private:
    struct Tile {
        QString title;
        QRectF place;
    };
    void addTile(const CameraScene& scene, const ColorScale& scale, const LoadedPhoto& photo, int index);
    void paintTitles(QPainter& painter) const;

    Session& session_;
    Memo memo_;
    std::vector<Tile> tiles_;
    float magnification_ = 1;
};

}  // namespace maquette
