#pragma once

#include <QFrame>

#include "ui/render/viewport.h"
#include "ui/session/session.h"

class QLabel;
class QSlider;

namespace maquette {

/// Puts the viewport behind a photo, and floats over it while it is there.
class PhotoBar : public QFrame {
public:
    PhotoBar(Session& session, Viewport& viewport);
    /// As soon as the photo has been loaded.
    void lookThrough(int photo);

private:
    void enterWanted();
    void moveBy(int photos);

    Session& session_;
    Viewport& viewport_;
    QLabel* name_;
    QSlider* opacity_;
    int wanted_ = -1;
};

}  // namespace maquette
