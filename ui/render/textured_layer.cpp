#include "ui/render/textured_layer.h"

#include "core/io/model_file.h"
#include "core/texture/color.h"
#include "ui/render/renderer.h"

namespace maquette {

std::vector<DrawnPage> drawnPages(const TexturedMesh& mesh) {
    std::vector<Image<Rgba8>> images = decodePages(mesh);
    std::vector<DrawnPage> pages;
    for (PageMesh& part : splitByPage(mesh)) {
        std::vector<Rgba8> tints, photoColors;
        for (const int face : part.sourceFaces) {
            tints.push_back(mesh.faces[face].tint);
            photoColors.push_back(texture::colorOfPhoto(mesh.faces[face].photo));
        }
        Image<Rgba8>& image = images[pages.size()];
        pages.push_back({hostArray(std::move(part.positions)), hostArray(std::move(part.normals)),
                         hostArray(std::move(part.uvs)), hostArray(std::move(part.faces)),
                         hostArray(std::move(image.pixels), image.height), hostArray(std::move(tints)),
                         hostArray(std::move(photoColors))});
    }
    return pages;
}

void TexturedLayer::draw(Renderer& renderer) const {
    if (pages.empty() || shading != Shading::Color) return MeshLayer::draw(renderer);
    for (const DrawnPage& page : pages) {
        if (!renderer.admits(page.positions)) continue;
        MeshLayer part;
        part.worldFromModel = worldFromModel;
        part.positions = {page.positions};
        part.normals = {page.normals};
        part.faces = page.faces;
        if (look == Look::Photos) {
            part.paint.colors = {page.photoColors};
            part.shading = Shading::Lit;
        } else {
            part.uvs = {page.uvs};
            part.atlas = page.atlas;
            if (look == Look::Unlevelled) part.paint.colors = {page.tints};
        }
        part.draw(renderer);
    }
}

}  // namespace maquette
