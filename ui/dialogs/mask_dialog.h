#pragma once

#include <QDialog>

#include "ui/render/image_canvas.h"
#include "ui/session/session.h"

class QSlider;

namespace maquette {

/// Paints out, or imports, the parts of a photo that every stage ignores. It deletes itself when closed.
class MaskDialog : public QDialog, private CanvasTool {
public:
    MaskDialog(Session& session, int photo, QWidget* parent);

private:
    bool press(const QMouseEvent& event) override;
    void drag(QPointF position) override;
    void hover(QPointF position) override { cursor_ = position; }
    void paint(QPainter& painter) override;

    void showPhoto();
    void showMask();
    void import();
    void save();

    Session& session_;
    Photo photo_;
    std::shared_ptr<const LoadedPhoto> loaded_;
    ImageCanvas* canvas_;
    QSlider* brushSize_;
    QImage mask_;  ///< Grey, and black where masked.
    QPointF cursor_{-1000, -1000};
    bool restores_ = false;
};

}  // namespace maquette
