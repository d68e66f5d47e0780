#include "ui/render/depth_shading.h"

#include "ui/render/orbit_camera.h"

namespace maquette {

DepthShading::DepthShading(Renderer& renderer) : gl_(renderer) {
    gl_.glGenFramebuffers(1, &framebuffer_);
    gl_.glGenTextures(1, &colors_);
    gl_.glGenTextures(1, &depths_);
}

DepthShading::~DepthShading() {
    gl_.glDeleteFramebuffers(1, &framebuffer_);
    gl_.glDeleteTextures(1, &colors_);
    gl_.glDeleteTextures(1, &depths_);
}

void DepthShading::begin() {
    gl_.glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
    if (size_ != gl_.frame().sizePx) {
        size_ = gl_.frame().sizePx;
        const auto attach = [this](GLuint texture, GLenum attachment, GLint format, GLenum layout) {
            gl_.glBindTexture(GL_TEXTURE_2D, texture);
            gl_.glTexImage2D(GL_TEXTURE_2D, 0, format, size_.width(), size_.height(), 0, layout, GL_FLOAT,
                             nullptr);
            gl_.glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
            gl_.glFramebufferTexture2D(GL_FRAMEBUFFER, attachment, GL_TEXTURE_2D, texture, 0);
        };
        attach(colors_, GL_COLOR_ATTACHMENT0, GL_RGBA8, GL_RGBA);
        attach(depths_, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT);
    }
    gl_.glDisable(GL_BLEND);
    gl_.glEnable(GL_DEPTH_TEST);
    gl_.glDepthFunc(GL_LEQUAL);
    gl_.glDepthMask(GL_TRUE);
    gl_.glClearColor(0, 0, 0, 0);
    gl_.glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

void DepthShading::compose(GLuint framebuffer, float relief) {
    gl_.glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    QOpenGLShaderProgram& program = gl_.use("compose");
    program.setUniformValue("depths", 1);
    program.setUniformValue("relief", relief);
    // Parallel depths are linear. This makes their steps shares of a distance, as those in perspective are.
    const QMatrix4x4& clip = gl_.frame().clipFromCamera;
    program.setUniformValue(
        "gain", clip(3, 3) == 0 ? 1 : -OrbitCamera::kUsualTanHalfHeight * clip(1, 1) / clip(2, 2));
    gl_.glActiveTexture(GL_TEXTURE1);
    gl_.glBindTexture(GL_TEXTURE_2D, depths_);
    gl_.glActiveTexture(GL_TEXTURE0);
    gl_.glBindTexture(GL_TEXTURE_2D, colors_);
    gl_.glDepthFunc(GL_ALWAYS);
    gl_.drawSquare();
    gl_.glDepthFunc(GL_LEQUAL);
}

std::optional<QVector3D> DepthShading::nearestDrawn(QPoint pixel, int reachPx) {
    constexpr float kBackdrop = 1 - 1e-6f;
    const QPoint centre(pixel.x(), size_.height() - 1 - pixel.y()), reach(reachPx, reachPx);
    const QRect area = QRect(centre - reach, centre + reach) & QRect({}, size_);
    if (area.isEmpty()) return {};
    std::vector<float> depths(std::size_t(area.width()) * area.height());
    gl_.glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer_);
    gl_.glReadPixels(area.x(), area.y(), area.width(), area.height(), GL_DEPTH_COMPONENT, GL_FLOAT,
                     depths.data());
    std::optional<QVector3D> nearest;
    int least = std::numeric_limits<int>::max();
    for (int i = 0; i < int(depths.size()); ++i) {
        const QPoint at = area.topLeft() + QPoint(i % area.width(), i / area.width());
        const int distance = QPoint::dotProduct(at - centre, at - centre);
        if (depths[i] >= kBackdrop || distance >= least) continue;
        least = distance;
        nearest = QVector3D((float(at.x()) + 0.5f) / float(size_.width()),
                            (float(at.y()) + 0.5f) / float(size_.height()), depths[i]) *
                      2 -
                  QVector3D(1, 1, 1);
    }
    return nearest;
}

}  // namespace maquette
