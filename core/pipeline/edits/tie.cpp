#include "core/pipeline/edits/tie.h"

#include "core/io/image_file.h"

namespace maquette {

Edit tieEdit(const Project& project, const std::vector<Tie::Mark>& marks) {
    checkEdit(marks.size() >= 2, Tie::kKind, "the point is marked in fewer than two photos",
              "Mark it in the photo to attach and in two placed ones.");
    Tie tie;
    for (const auto& [name, pixel] : marks) {
        const Input& input = project.input(name);
        const PhotoInfo info = readPhotoInfo(input.path);
        checkEdit(std::ranges::count(tie.marks, input.name, &Tie::Mark::photo) == 0, name,
                  "the point is marked twice in this photo", "Mark it once.");
        checkEdit(pixel.x >= 0 && pixel.y >= 0 && pixel.x <= info.width && pixel.y <= info.height, name,
                  "the point lies outside the photo",
                  "Give pixels as the file stores them, before any EXIF turn.");
        tie.marks.push_back({input.name, pixel});
    }
    return savedForm(tie);
}

EditActions tieActions() {
    const auto tie = [](Project& project, const Workspace&, const EditWords& words) {
        if (words.size() % 2 != 0)
            refuseWords(Tie::kKind, "a photo has no pixel", "Give NAME X,Y for each photo.");
        std::vector<Tie::Mark> marks;
        for (std::size_t i = 0; i < words.size(); i += 2) marks.push_back({words[i], words.pixel(i + 1)});
        project.apply(tieEdit(project, marks));
    };
    return {{"tie", "NAME X,Y NAME X,Y...", 4, EditAction::kAnyNumber, tie}};
}

}  // namespace maquette
