#pragma once

#include <QFrame>

#include "core/stereo/seen_point.h"
#include "ui/render/viewport.h"
#include "ui/session/session.h"

class QLabel;
class QListWidget;

namespace maquette {

/// Floats over the viewport and lists the photos that saw a clicked point, each with its patch and error.
class PointCard : public QFrame {
public:
    PointCard(Session& session, Viewport& viewport);

    /// A dense point is looked up in the depth maps, and any other among the tie points.
    void inspect(Vec3f position, bool isDense);
    void dismiss();
    /// Marks the point and its lines of sight, on the viewport.
    void paintRays(QPainter& painter) const;
    [[nodiscard]] const SeenPoint& point() const { return point_; }

private:
    void present(SeenPoint point, bool isDense, const QString& place);
    void addPatches();

    Session& session_;
    Viewport& viewport_;
    QLabel* title_;
    QLabel* detail_;
    QListWidget* list_;
    std::shared_ptr<const SolvedCameras> cameras_;  ///< Null while no point is wanted.
    SeenPoint point_;
};

}  // namespace maquette
