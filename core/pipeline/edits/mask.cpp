#include "core/pipeline/edits/mask.h"

#include "core/io/file.h"
#include "core/io/image_file.h"

namespace maquette {
namespace {

/// The pixel of the upright photo that shows the stored pixel (u, v); all are shares of the sides.
Vec2d uprightPosition(double u, double v, int orientation) {
    if (orientation >= 5) std::swap(u, v);
    const bool flipX = orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7;
    const bool flipY = orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8;
    return {flipX ? 1 - u : u, flipY ? 1 - v : v};
}

bool hasShape(int width, int height, const PhotoInfo& photo) {
    return std::abs(double(width) * photo.height / (double(height) * photo.width) - 1) < 0.02;
}

}  // namespace

Edit maskEdit(const Project& project, const std::string& name, const Image<std::uint8_t>& mask) {
    const Input& input = project.input(name);
    Edit edit{.kind = "mask", .photos = {input.name}};
    if (mask.pixels.empty()) return edit;
    checkEdit(hasShape(mask.width, mask.height, readPhotoInfo(input.path)), name,
              "the mask has another shape than the photo", "Make the mask from this photo.");
    const std::string png = encodePng(mask.view());
    edit.values["hash"] = hashOf({png});
    writeFile(project.maskPath(edit.values["hash"]), png);
    syncFolder(project.maskPath("").parent_path());
    return edit;
}

Edit maskEdit(const Project& project, const std::string& name, const std::filesystem::path& file) {
    const PhotoInfo photo = readPhotoInfo(project.input(name).path);
    const Image<Rgba8> drawn = readPhoto(file);
    // Paint programs show a photo upright, so a mask is upright unless only the stored shape fits it.
    const bool turned = photo.orientation >= 5 && hasShape(drawn.height, drawn.width, photo);
    const int orientation = photo.orientation >= 5 && !turned ? 1 : photo.orientation;
    const bool byAlpha =
        std::any_of(drawn.pixels.begin(), drawn.pixels.end(), [](Rgba8 pixel) { return pixel.a == 0; });
    Image<std::uint8_t> mask(turned ? drawn.height : drawn.width, turned ? drawn.width : drawn.height);
    for (int y = 0; y < mask.height; ++y) {
        for (int x = 0; x < mask.width; ++x) {
            const Vec2d at = uprightPosition((x + 0.5) / mask.width, (y + 0.5) / mask.height, orientation);
            const Rgba8 pixel = drawn(int(at.x * drawn.width), int(at.y * drawn.height));
            mask(x, y) = byAlpha ? pixel.a : luma(pixel) >= 128 ? 255 : 0;
        }
    }
    return maskEdit(project, name, mask);
}

EditActions maskActions() {
    return {{"mask", "NAME IMAGE", 2, 2,
             [](Project& project, const Workspace&, const EditWords& words) {
                 project.apply(maskEdit(project, words[0], std::filesystem::path(words[1])));
             }},
            {"unmask", "NAME", 1, 1, [](Project& project, const Workspace&, const EditWords& words) {
                 project.apply(maskEdit(project, words[0], Image<std::uint8_t>()));
             }}};
}

}  // namespace maquette
