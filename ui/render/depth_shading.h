#pragma once

#include <optional>

#include "ui/render/renderer.h"

namespace maquette {

/// An off-screen picture of the solid layers with its depths, which shade it and tell what was clicked.
class DepthShading {
public:
    explicit DepthShading(Renderer& renderer);
    DepthShading(const DepthShading&) = delete;
    DepthShading& operator=(const DepthShading&) = delete;
    ~DepthShading();

    /// Clears the picture, at the size of the renderer's frame, and draws into it from now on.
    void begin();
    /// Draws the picture and its depths into `framebuffer`, and leaves that bound.
    void compose(GLuint framebuffer, float relief);
    /// The drawn pixel nearest to `pixel`, whose row 0 is the top one, in normalised device coordinates.
    [[nodiscard]] std::optional<QVector3D> nearestDrawn(QPoint pixel, int reachPx);

private:
    Renderer& gl_;
    GLuint framebuffer_ = 0, colors_ = 0, depths_ = 0;
    QSize size_;
};

}  // namespace maquette
