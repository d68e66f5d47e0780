#include "ui/render/warm_up.h"

#include <QOffscreenSurface>

#include "ui/render/renderer.h"

namespace maquette {

void warmUpOpenGl(Transfer& transfer) {
    QOffscreenSurface surface;
    surface.create();
    QOpenGLContext context;
    if (!context.create() || !context.makeCurrent(&surface)) return;
    Renderer renderer(transfer);
    renderer.beginFrame({});
    renderer.buildAllPrograms();
}

}  // namespace maquette
