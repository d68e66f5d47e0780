#pragma once

#include <QOpenGLShaderProgram>

#include "ui/render/array_cache.h"
#include "ui/render/layer.h"

namespace maquette {

/// The point of view of one frame.
struct Frame {
    QSize sizePx;
    float pixelRatio = 1;
    QMatrix4x4 clipFromCamera, cameraFromWorld, displayFromWorld;
    /// What lies outside the cube from -1 to 1 is dimmed. All zeros keep everything.
    QMatrix4x4 cropFromWorld = QMatrix4x4() * 0;
};

/// What a layer draws with: one context's programs and arrays.
class Renderer : public QOpenGLExtraFunctions {
public:
    explicit Renderer(Transfer& transfer);
    ~Renderer();

    void beginFrame(const Frame& frame);
    void endFrame() { arrays_->endFrame(); }
    [[nodiscard]] const Frame& frame() const { return frame_; }

    /// While uploads are paced, a frame admits one new part of a model, so that a large one does not stall
    /// the window. The frame is then incomplete, and its owner draws another.
    void paceUploads(bool isPaced);
    [[nodiscard]] bool isPaced() const { return isPaced_; }
    /// Whether to draw the part that this array belongs to.
    [[nodiscard]] bool admits(const ArrayRef& array);
    [[nodiscard]] bool isFrameIncomplete() const { return isPaced_ && newParts_ > 1; }
    /// Lines fade out as they come nearer to the eye than this; 0 keeps all.
    void setFadeDistance(float distance) { fadeDistance_ = distance; }

    /// Compiles every shader now. Qt keeps the binaries, so that no later context has to.
    void buildAllPrograms();

    /// Starts a draw with resources/shaders/NAME.glsl: sets the uniforms of common.glsl and unbinds all
    /// attributes, which then read as zero.
    QOpenGLShaderProgram& use(const QString& name, const QMatrix4x4& worldFromModel = {},
                              bool withGeometryStage = false);
    /// These do nothing for an empty attribute.
    void bindFloats(int location, const Attribute& attribute, int components);
    void bindIntegers(int location, const Attribute& attribute, int components);
    void bindColors(int location, const Attribute& attribute);
    void bindTexture(int unit, const ArrayRef& image, bool isBytes);
    void setScale(const ColorScale& scale);
    /// Binds the colours to location 2 and the values to location 3.
    void setPaint(const Paint& paint);
    /// Without `faces`, every three vertices are one.
    void drawFaces(const ArrayRef& faces, int vertexCount);
    /// Draws `squareCorner()` of common.glsl.
    void drawSquare() { glDrawArrays(GL_TRIANGLE_STRIP, 0, 4); }

private:
    bool bindArray(int location, const Attribute& attribute);

    std::unique_ptr<ArrayCache> arrays_;
    std::map<std::pair<QString, bool>, QOpenGLShaderProgram> programs_;
    QOpenGLShaderProgram* program_ = nullptr;
    GLuint vertexArray_ = 0;
    Frame frame_;
    float fadeDistance_ = 0;
    bool isPaced_ = false;
    int newParts_ = 0;
};

}  // namespace maquette
