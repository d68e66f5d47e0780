#include "ui/render/renderer.h"

#include <QDir>

#include "ui/theme.h"

namespace maquette {
namespace {

constexpr int kAttributeLocations = 8;

/// Qt logs what the driver says about a shader that does not build; its layer then draws nothing.
void build(QOpenGLShaderProgram& program, const QString& name, bool withGeometryStage) {
    const QByteArray text =
        theme::resource("shaders/common.glsl") + theme::resource("shaders/" + name + ".glsl");
    const auto add = [&](QOpenGLShader::ShaderType type, const QByteArray& stage) {
        program.addCacheableShaderFromSourceCode(type, "#version 330 core\n#define " + stage + "\n" + text);
    };
    add(QOpenGLShader::Vertex, "VERTEX");
    if (withGeometryStage) add(QOpenGLShader::Geometry, "GEOMETRY");
    add(QOpenGLShader::Fragment, "FRAGMENT");
    program.link();
}

const void* offsetOf(const Attribute& attribute) {
    return reinterpret_cast<const void*>(std::uintptr_t(attribute.offset));
}

}  // namespace

Renderer::Renderer(Transfer& transfer) {
    initializeOpenGLFunctions();
    arrays_ = std::make_unique<ArrayCache>(*this, transfer);
    glGenVertexArrays(1, &vertexArray_);
}

Renderer::~Renderer() {
    glDeleteVertexArrays(1, &vertexArray_);
}

void Renderer::beginFrame(const Frame& frame) {
    frame_ = frame;
    glBindVertexArray(vertexArray_);
    glDisable(GL_DEPTH_TEST);  // Another canvas may have drawn the last frame.
    glEnable(GL_PROGRAM_POINT_SIZE);
    // The canvas stays opaque, or the desktop would show through it.
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
}

QOpenGLShaderProgram& Renderer::use(const QString& name, const QMatrix4x4& worldFromModel,
                                    bool withGeometryStage) {
    const auto [entry, isNew] = programs_.try_emplace({name, withGeometryStage});
    program_ = &entry->second;
    if (isNew) build(*program_, name, withGeometryStage);
    program_->bind();
    const QMatrix4x4 cameraFromModel = frame_.cameraFromWorld * worldFromModel;
    program_->setUniformValue("clipFromModel", frame_.clipFromCamera * cameraFromModel);
    program_->setUniformValue("cameraFromModel", cameraFromModel);
    program_->setUniformValue("isCropped", frame_.cropFromWorld(3, 3) != 0);
    program_->setUniformValue("cropFromModel", frame_.cropFromWorld * worldFromModel);
    program_->setUniformValue("displayFromModel", (frame_.displayFromWorld * worldFromModel).normalMatrix());
    program_->setUniformValue("fadeDistance", fadeDistance_);
    program_->setUniformValue("canvasPx", QSizeF(frame_.sizePx));
    program_->setUniformValue("pixelRatio", frame_.pixelRatio);
    for (int location = 0; location < kAttributeLocations; ++location) {
        glDisableVertexAttribArray(location);
        glVertexAttribDivisor(location, 0);
        glVertexAttrib4f(location, 0, 0, 0, 1);
    }
    return *program_;
}

void Renderer::paceUploads(bool isPaced) {
    isPaced_ = isPaced;
    newParts_ = 0;
}

bool Renderer::admits(const ArrayRef& array) {
    return !isPaced_ || !array || arrays_->holds(array) || ++newParts_ == 1;
}

void Renderer::buildAllPrograms() {
    for (const QFileInfo& file : QDir(":/shaders").entryInfoList()) {
        const QString name = file.baseName();
        if (name != "common")
            use(name, {}, theme::resource("shaders/" + file.fileName()).contains("#ifdef GEOMETRY"));
    }
    use("mesh");  // Only its wireframe has a geometry stage.
}

bool Renderer::bindArray(int location, const Attribute& attribute) {
    if (!attribute) return false;
    glBindBuffer(GL_ARRAY_BUFFER, arrays_->buffer(attribute.array));
    glEnableVertexAttribArray(location);
    return true;
}

void Renderer::bindFloats(int location, const Attribute& attribute, int components) {
    if (bindArray(location, attribute))
        glVertexAttribPointer(location, components, GL_FLOAT, GL_FALSE, attribute.array->elementBytes,
                              offsetOf(attribute));
}

void Renderer::bindIntegers(int location, const Attribute& attribute, int components) {
    if (bindArray(location, attribute))
        glVertexAttribIPointer(location, components, GL_INT, attribute.array->elementBytes,
                               offsetOf(attribute));
}

void Renderer::bindColors(int location, const Attribute& attribute) {
    if (bindArray(location, attribute))
        glVertexAttribPointer(location, 4, GL_UNSIGNED_BYTE, GL_TRUE, attribute.array->elementBytes,
                              offsetOf(attribute));
}

void Renderer::bindTexture(int unit, const ArrayRef& image, bool isBytes) {
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(GL_TEXTURE_2D, arrays_->texture(image, isBytes));
}

void Renderer::drawFaces(const ArrayRef& faces, int vertexCount) {
    if (!faces) return glDrawArrays(GL_TRIANGLES, 0, vertexCount);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, arrays_->buffer(faces));
    glDrawElements(GL_TRIANGLES, 3 * faces->count(), GL_UNSIGNED_INT, nullptr);
}

void Renderer::setScale(const ColorScale& scale) {
    std::vector<QVector3D> stops;
    for (const QColor stop : scale.stops()) stops.emplace_back(stop.redF(), stop.greenF(), stop.blueF());
    program_->setUniformValueArray("ramp", stops.data(), int(stops.size()));
    program_->setUniformValue("rampRange", scale.low, scale.high);
}

void Renderer::setPaint(const Paint& paint) {
    program_->setUniformValue("paintMode", paint.values ? 2 : paint.colors ? 1 : 0);
    program_->setUniformValue("paintColor", paint.color);
    bindColors(2, paint.colors);
    bindFloats(3, paint.values, 1);
    if (paint.values) setScale(paint.scale);
}

}  // namespace maquette
