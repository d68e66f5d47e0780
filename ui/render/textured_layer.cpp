#include "ui/render/textured_layer.h"

#include <map>
#include <mutex>

#include "core/base/parallel.h"
#include "core/io/image_file.h"
#include "core/project/hash.h"
#include "core/texture/color.h"
#include "ui/render/renderer.h"

namespace maquette {
namespace {

/// A mended model has the pages of the one on show, which are then neither decoded nor uploaded again.
ArrayRef decodedOnce(const std::string& page) {
    static std::mutex mutex;
    static std::map<std::string, std::weak_ptr<const DrawArray>> inUse;
    const std::string hash = hashOf({page});
    std::unique_lock lock(mutex);
    std::erase_if(inUse, [](const auto& entry) { return entry.second.expired(); });
    if (ArrayRef known = inUse[hash].lock()) return known;
    lock.unlock();
    ArrayRef pixels = hostArray(decodePhoto(page, "The atlas"));
    lock.lock();
    inUse[hash] = pixels;
    return pixels;
}

}  // namespace

MeshLayer DrawnPage::layer() const {
    MeshLayer part;
    part.positions = {positions};
    part.normals = {normals};
    part.uvs = {uvs};
    part.faces = faces;
    part.atlas = atlas;
    return part;
}

std::vector<DrawnPage> drawnPages(const TexturedMesh& mesh) {
    std::vector<ArrayRef> images(mesh.pages.size());
    parallelFor(images.size(), [&](std::size_t page) { images[page] = decodedOnce(mesh.pages[page]); });
    std::vector<DrawnPage> pages;
    for (PageMesh& part : splitByPage(mesh)) {
        std::vector<Rgba8> tints, photoColors;
        for (const int face : part.sourceFaces) {
            tints.push_back(mesh.faces[face].tint);
            photoColors.push_back(texture::colorOfPhoto(mesh.faces[face].photo));
        }
        pages.push_back({hostArray(std::move(part.positions)), hostArray(std::move(part.normals)),
                         hostArray(std::move(part.uvs)), hostArray(std::move(part.faces)),
                         images[pages.size()], hostArray(std::move(tints)),
                         hostArray(std::move(photoColors))});
    }
    return pages;
}

void TexturedLayer::draw(Renderer& renderer) const {
    if (pages.empty() || shading != Shading::Color) return MeshLayer::draw(renderer);
    for (const DrawnPage& page : pages) {
        if (!renderer.admits(look == Look::Photos ? page.positions : page.atlas)) continue;
        MeshLayer part = page.layer();
        part.worldFromModel = worldFromModel;
        if (look == Look::Photos) {
            part.paint.colors = {page.photoColors};
            part.shading = Shading::Lit;
            part.uvs = {};
        }
        if (look == Look::Unlevelled) part.paint.colors = {page.tints};
        part.draw(renderer);
    }
}

}  // namespace maquette
