#include "ui/render/gl_surface.h"

#include <QOpenGLContext>
#include <QTimer>

namespace maquette {

GlSurface::GlSurface(QWidget& parent, Transfer& transfer) : QOpenGLWidget(&parent), transfer_(transfer) {
    setAttribute(Qt::WA_TransparentForMouseEvents);
    hide();
}

GlSurface::~GlSurface() {
    release();
}

void GlSurface::announce(QWidget& widget) {
    auto* herald = new QOpenGLWidget(&widget);
    herald->resize(0, 0);  // Without an area it never gets a context.
    herald->hide();
}

void GlSurface::stock(QWidget& window, Transfer& transfer, int count) {
    for (int made = 0; made < count; ++made) {
        auto* surface = new GlSurface(window, transfer);
        surface->draw_ = [](Renderer& renderer) {
            renderer.beginFrame({});
            renderer.buildAllPrograms();
        };
        static_cast<void>(surface->grabFramebuffer());
        surface->draw_ = {};
    }
}

GlSurface* GlSurface::borrow(QWidget& borrower, Transfer& transfer, std::function<void(Renderer&)> draw) {
    GlSurface* surface = nullptr;
    for (QObject* child : borrower.window()->children())
        if (auto* spare = dynamic_cast<GlSurface*>(child);
            spare != nullptr && !spare->draw_ && &spare->transfer_ == &transfer)
            surface = spare;
    if (surface == nullptr) surface = new GlSurface(borrower, transfer);
    surface->setParent(&borrower);
    surface->draw_ = std::move(draw);
    surface->hasDrawn_ = false;
    surface->setGeometry(borrower.rect());
    surface->lower();
    return surface;
}

void GlSurface::giveBack() {
    draw_ = {};
    hide();
    setParent(window());
    if (!renderer_) return;
    makeCurrent();
    // The first frame without an array makes its buffer a spare, and the second drops the spares.
    renderer_->endFrame();
    renderer_->endFrame();
    doneCurrent();
}

void GlSurface::initializeGL() {
    renderer_ = std::make_unique<Renderer>(transfer_);
    shading_ = std::make_unique<DepthShading>(*renderer_);
    connect(context(), &QOpenGLContext::aboutToBeDestroyed, this, &GlSurface::release);
}

void GlSurface::paintGL() {
    if (!draw_) return;
    draw_(*renderer_);
    renderer_->endFrame();
    hasDrawn_ = true;
}

/// Only what goes to the screen is paced; a grabbed picture is always complete.
void GlSurface::paintEvent(QPaintEvent* event) {
    constexpr int kNextFrameMs = 5;  // Lets other events in between.
    if (renderer_) renderer_->paceUploads(true);
    QOpenGLWidget::paintEvent(event);
    if (!renderer_) return;
    if (renderer_->isFrameIncomplete()) QTimer::singleShot(kNextFrameMs, this, [this] { update(); });
    renderer_->paceUploads(false);
}

void GlSurface::release() {
    if (!renderer_) return;
    disconnect(context(), &QOpenGLContext::aboutToBeDestroyed, this, &GlSurface::release);
    makeCurrent();
    hasDrawn_ = false;
    shading_.reset();
    renderer_.reset();
    doneCurrent();
}

}  // namespace maquette
