#pragma once

#include <QOpenGLWidget>
#include <functional>

#include "ui/render/depth_shading.h"

namespace maquette {

/// An OpenGL context with its programs and its link to the device. Making one can stall the window for a
/// tenth of a second while a solver keeps the GPU busy, so a window has a few, and lends them to the canvases
/// on show.
class GlSurface final : public QOpenGLWidget {
public:
    /// Call it before the widget's window is shown: Qt makes a window anew for its first OpenGL widget.
    static void announce(QWidget& widget);
    /// Makes spare surfaces for a window that is on show.
    static void stock(QWidget& window, Transfer& transfer, int count);
    /// A spare surface of the borrower's window, or else a new one, under the borrower's other children.
    [[nodiscard]] static GlSurface* borrow(QWidget& borrower, Transfer& transfer,
                                           std::function<void(Renderer&)> draw);
    /// Frees the arrays that it drew, and becomes a spare again.
    void giveBack();

    ~GlSurface() override;

    /// Whether the borrower has drawn a frame, which the two below then belong to.
    [[nodiscard]] bool hasDrawn() const { return hasDrawn_; }
    [[nodiscard]] Renderer& renderer() const { return *renderer_; }
    [[nodiscard]] DepthShading& shading() const { return *shading_; }

private:
    GlSurface(QWidget& parent, Transfer& transfer);
    void initializeGL() override;
    void paintGL() override;
    void paintEvent(QPaintEvent* event) override;
    void release();

    Transfer& transfer_;
    std::function<void(Renderer&)> draw_;
    std::unique_ptr<Renderer> renderer_;
    std::unique_ptr<DepthShading> shading_;
    bool hasDrawn_ = false;
};

}  // namespace maquette
