#include "ui/render/mapped_layer.h"

#include "ui/render/renderer.h"

namespace maquette {

void MappedLayer::draw(Renderer& renderer) const {
    if (!positions || !uvs || shading != Shading::Lit) return MeshLayer::draw(renderer);
    QOpenGLShaderProgram& program = renderer.use("mapped", worldFromModel);
    const auto bind = [&](int unit, const char* flag, const char* name, const ArrayRef& map) {
        program.setUniformValue(flag, map != nullptr);
        program.setUniformValue(name, unit);
        if (map) renderer.bindTexture(unit, map, true);
    };
    bind(2, "hasOcclusion", "occlusionMap", occlusionMap);
    bind(1, "hasNormals", "normalMap", normalMap);
    bind(0, "hasColors", "colorMap", atlas);
    renderer.glActiveTexture(GL_TEXTURE0);
    program.setUniformValue("paintColor", paint.color);
    renderer.bindFloats(0, positions, 3);
    renderer.bindFloats(1, normals, 3);
    renderer.bindFloats(2, tangents, 3);
    renderer.bindFloats(4, uvs, 2);
    renderer.drawFaces(faces, positions.array->count());
}

}  // namespace maquette
