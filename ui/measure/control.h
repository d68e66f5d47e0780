#pragma once

#include "core/pipeline/control_points.h"
#include "ui/render/viewport.h"
#include "ui/session/session.h"

namespace maquette {

/// The table of control points, beside the photos in which they are marked.
void openControlDialog(Session& session, QWidget* parent);

/// Draws the control points over a viewport, with their errors.
class ControlFlags : public QObject {
public:
    ControlFlags(Session& session, Viewport& viewport);
    void paint(QPainter& painter);

private:
    Session& session_;
    Viewport& viewport_;
    std::weak_ptr<const Workspace> source_;
    ControlTable table_;
    Worker worker_;
};

[[nodiscard]] QColor colorOf(const ControlTable::Row& row);

}  // namespace maquette
