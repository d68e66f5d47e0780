#include "core/pipeline/edits/many_masks.h"

#include "core/base/listing.h"
#include "core/base/text.h"
#include "core/io/image_file.h"
#include "core/io/mask_file.h"
#include "core/project/following.h"
#include "core/project/inputs.h"
#include "core/project/photo_search.h"
#include "core/sfm/lens_groups.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

std::vector<const Input*> photosOf(const Project& project) {
    const InputEdits edits(project);
    std::vector<const Input*> photos;
    for (const Input& input : project.inputs)
        if (input.kind == "photos" && edits.stateOf(input.name) != InputState::Removed)
            photos.push_back(&input);
    return photos;
}

/// By the name or stem of the photo that each is named after, in lower case.
std::multimap<std::string, fs::path> masksIn(const Project& project, const fs::path& folder) {
    std::error_code error;
    std::set<fs::path> inputs;
    for (const Input& input : project.inputs) inputs.insert(fs::weakly_canonical(input.path, error));
    std::multimap<std::string, fs::path> masks;
    for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
        std::error_code ignored;
        const fs::path& file = entry->path();
        if (!isNamedLikePhoto(file) || inputs.contains(fs::weakly_canonical(file, ignored))) continue;
        const std::string name = lowerCase(file.stem().string());
        masks.emplace(name, file);
        if (name.starts_with("mask_")) masks.emplace(name.substr(name.find('_') + 1), file);
        for (const std::string_view suffix : {"_mask", "-mask", ".mask"})
            if (name.ends_with(suffix)) masks.emplace(name.substr(0, name.size() - suffix.size()), file);
    }
    checkEdit(!error, folder.string(), "the folder cannot be read: " + error.message(),
              "Give a folder of masks.");
    return masks;
}

/// Where several fit, only those in a folder of the same name as the photo's.
std::vector<std::string> masksOf(const Input& photo, const std::multimap<std::string, fs::path>& masks) {
    std::vector<std::string> all, near;
    for (const fs::path& name : {photo.path.filename(), photo.path.stem()})
        for (auto [entry, end] = masks.equal_range(lowerCase(name.string())); entry != end; ++entry) {
            all.push_back(entry->second.string());
            if (entry->second.parent_path().filename() == photo.path.parent_path().filename())
                near.push_back(all.back());
        }
    return near.empty() ? all : near;
}

/// Marks a "mask" edit that is meant for every photo of its lens.
constexpr const char* kOfLens = "lens";

/// Those of the others that have its capture, camera, size and zoom.
std::vector<std::string> withLensOf(const Input& own, const std::vector<const Input*>& others) {
    std::vector<std::string> names{own.name}, alike;
    std::vector<PhotoInfo> infos{readPhotoInfo(own.path)};
    for (const Input* photo : others) {
        if (photo == &own || photo->capture != own.capture) continue;
        try {
            infos.push_back(readPhotoInfo(photo->path));
            names.push_back(photo->name);
        } catch (const Error& error) {
            if (error.info().code != "unreadable") throw;
        }
    }
    const std::vector<int> lenses = cameraPriors(infos, {}, {names}).lensOfPhoto;
    for (std::size_t photo = 1; photo < names.size(); ++photo)
        if (lenses[photo] == lenses.front()) alike.push_back(names[photo]);
    return alike;
}

}  // namespace

Edit forWholeLens(const Project& project, Edit ofOnePhoto) {
    std::ranges::copy(withLensOf(project.input(ofOnePhoto.photos.at(0)), photosOf(project)),
                      std::back_inserter(ofOnePhoto.photos));
    ofOnePhoto.values[kOfLens] = "all";
    return ofOnePhoto;
}

Edit withMasksOfLenses(const Project& project, Edit add) {
    const InputEdits edits(project);
    std::map<std::string, std::size_t> places;
    for (std::size_t place = 0; place < add.photos.size(); ++place) places.emplace(add.photos[place], place);
    std::vector<const Input*> added;
    for (const Input& input : project.inputs)
        if (input.kind == "photos" && places.contains(input.name) && edits.maskOf(input.name).empty())
            added.push_back(&input);
    for (const Edit* mask : project.editsOf({"mask"})) {
        if (!mask->values.contains(kOfLens)) continue;
        const auto known = std::ranges::find_if(project.inputs, [&](const Input& input) {
            return std::ranges::count(mask->photos, input.name) > 0 && !mask->lapsed.contains(input.name) &&
                   !isMissing(input);
        });
        if (known == project.inputs.end()) continue;
        for (const std::string& name : withLensOf(*known, added))
            add.values["hash " + std::to_string(places.at(name))] =
                mask->values.contains("hash") ? mask->values.at("hash") : "";
    }
    return add;
}

Edit maskFolderEdit(const Project& project, const fs::path& folder) {
    const std::multimap<std::string, fs::path> masks = masksIn(project, folder);
    std::map<std::string, std::string> photoOfMask;
    for (const Input* photo : photosOf(project)) {
        const std::vector<std::string> files = masksOf(*photo, masks);
        checkEdit(files.size() <= 1, photo->name, "several masks are named after it: " + someOf(files),
                  "Leave one of them in the folder.");
        if (files.empty()) continue;
        const auto [entry, isNew] = photoOfMask.emplace(files.front(), photo->name);
        checkEdit(isNew, files.front(), "it is named after both " + entry->second + " and " + photo->name,
                  "Give each mask its photo's whole file name, in a folder that is named as the photo's is.");
    }
    checkEdit(!photoOfMask.empty(), folder.string(), "no image in it is named after a photo",
              "Name the mask of a.jpg a.png, a.jpg.png or a_mask.png.");
    Edit edit{.kind = "mask"};
    for (const auto& [file, name] : photoOfMask) {
        checkEdit(maskLookOf(file) != MaskLook::Picture, file, "it is a picture, not a mask",
                  "Give a folder of masks, which are black or transparent where a photo is to be ignored.");
        const auto mask = readMaskFile(file, readPhotoInfo(project.input(name).path), MaskFrame::Stored);
        edit.values["hash " + std::to_string(edit.photos.size())] =
            maskEdit(project, name, mask).values.at("hash");
        edit.photos.push_back(name);
    }
    return edit;
}

EditActions manyMasksActions() {
    return {{"mask-lens", "NAME IMAGE", 2, 2,
             [](Project& project, const Workspace&, const EditWords& words) {
                 project.apply(forWholeLens(project, maskEdit(project, words[0], fs::path(words[1]))));
             }},
            {"unmask-lens", "NAME", 1, 1,
             [](Project& project, const Workspace&, const EditWords& words) {
                 project.apply(forWholeLens(project, maskEdit(project, words[0], Image<std::uint8_t>())));
             }},
            {"mask-folder", "FOLDER", 1, 1, [](Project& project, const Workspace&, const EditWords& words) {
                 project.apply(maskFolderEdit(project, words[0]));
             }}};
}

}  // namespace maquette
