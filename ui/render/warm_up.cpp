#include "ui/render/warm_up.h"

#include <QOffscreenSurface>

#include "ui/render/renderer.h"

namespace maquette {

void warmUpOpenGl() {
    QOffscreenSurface surface;
    surface.create();
    QOpenGLContext context;
    if (!context.create() || !context.makeCurrent(&surface)) return;
    Transfer transfer;
    Renderer renderer(transfer);
    renderer.beginFrame({});
    renderer.buildAllPrograms();
}

}  // namespace maquette
