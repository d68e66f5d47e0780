#include "core/pipeline/edits/mask.h"

#include "core/io/file.h"
#include "core/io/image_file.h"
#include "core/io/mask_file.h"

namespace maquette {

Edit maskEdit(const Project& project, const std::string& name, const Image<std::uint8_t>& mask) {
    const Input& input = project.input(name);
    Edit edit{.kind = "mask", .photos = {input.name}};
    if (mask.pixels.empty()) return edit;
    const PhotoInfo photo = readPhotoInfo(input.path);
    checkEdit(haveOneShape({mask.width, mask.height}, {photo.width, photo.height}), name,
              "the mask has another shape than the photo", "Make the mask from this photo.");
    const std::string png = encodePng(mask.view());
    edit.values["hash"] = hashOf({png});
    writeFile(project.maskPath(edit.values["hash"]), png);
    syncFolder(project.maskPath("").parent_path());
    return edit;
}

Edit maskEdit(const Project& project, const std::string& name, const std::filesystem::path& file) {
    const PhotoInfo photo = readPhotoInfo(project.input(name).path);
    // Paint programs show a photo upright.
    return maskEdit(project, name, readMaskFile(file, photo, MaskFrame::Upright));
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
