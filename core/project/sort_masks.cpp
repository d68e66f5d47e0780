// Which images are masks, and of which photos.
#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/io/file.h"
#include "core/io/mask_file.h"
#include "core/io/mask_lists.h"
#include "core/project/photo_search.h"
#include "core/project/sorting.h"

namespace maquette::sorting {
namespace {

namespace fs = std::filesystem;

/// The name or the stem of a mask's photo.
std::string photoNamedBy(const File& mask) {
    constexpr std::array<std::string_view, 4> kSuffixes{"_mask", ".mask", "-mask", " mask"};
    std::string name = mask.stem;
    if (!takeSuffix(name, kSuffixes).empty()) return name;
    for (const std::string_view prefix : {"dynamic_mask_", "mask_"})
        if (name.starts_with(prefix)) return name.substr(prefix.size());
    return name;
}

bool isMaskFolder(const std::string& name) {
    std::string words = '_' + name + '_';
    std::ranges::replace_if(
        words, [](char letter) { return letter == '-' || letter == ' '; }, '_');
    return words.find("_mask_") != std::string::npos || words.find("_masks_") != std::string::npos;
}

/// The sign that a file's own name gives, which files of one layout share.
std::string signInName(const File& file) {
    if (photoNamedBy(file) != file.stem || file.stem == "mask") return "mask";
    return extensionOf(file.path) == ".png" && isNamedLikePhoto(file.stem) ? "two extensions" : "";
}

class PhotoNames {
public:
    explicit PhotoNames(const Files& photos) {
        for (File* photo : photos) {
            byName_.emplace(photo->stem, photo);
            byName_.emplace(lowerCase(photo->path.filename().string()), photo);
        }
    }

    [[nodiscard]] Files of(const File& mask) const {
        Files found;
        const auto add = [&](const std::string& name) {
            for (auto [entry, end] = byName_.equal_range(name); entry != end; ++entry)
                if (entry->second != &mask) found.push_back(entry->second);
        };
        add(photoNamedBy(mask));
        if (found.empty()) add(mask.stem);
        // The user knows it for a mask, whatever word ends its name.
        if (found.empty() && mask.isRuled) add(mask.stem.substr(0, mask.stem.find_last_of("_-. ")));
        return found;
    }

private:
    std::multimap<std::string, File*> byName_;
};

/// How many folders two paths share, at their starts and at their ends.
int closenessOf(const File& a, const File& b) {
    const fs::path folderA = a.path.parent_path(), folderB = b.path.parent_path();
    const std::vector<fs::path> first(folderA.begin(), folderA.end()), second(folderB.begin(), folderB.end());
    return int(std::ranges::mismatch(first, second).in1 - first.begin()) +
           int(std::mismatch(first.rbegin(), first.rend(), second.rbegin(), second.rend()).first -
               first.rbegin());
}

/// By up to three files, of which most must agree.
template <class Accepts>
bool mostLook(const Files& files, const Accepts& accepts) {
    int votes = 0;
    for (const std::size_t index : std::set<std::size_t>{0, files.size() / 2, files.size() - 1}) {
        try {
            votes += accepts(maskLookOf(files[index]->path)) ? 1 : -1;
        } catch (const Error&) {
            // The stage that needs the file reports it, with the cause.
        }
    }
    return votes > 0;
}

/// A name alone proves nothing: people photograph masks too.
void findByLook(Pool& pool) {
    const Files photos = pool.with(Role::Photo);
    const PhotoNames names(photos);
    const auto hasTwinOfOtherFormat = [&](const File* file) {
        return std::ranges::any_of(names.of(*file),
                                   [&](const File* twin) { return extensionOf(twin->path) != ".png"; });
    };
    std::map<std::pair<fs::path, std::string>, Files> signedGroups;
    std::map<fs::path, Files> plainGroups;
    for (File* file : photos) {
        if (file->isRuled) continue;
        if (const std::string sign = signInName(*file);
            !sign.empty() || std::ranges::any_of(file->folders, isMaskFolder))
            signedGroups[{file->path.parent_path(), sign + extensionOf(file->path)}].push_back(file);
        else if (extensionOf(file->path) == ".png" && hasTwinOfOtherFormat(file))
            plainGroups[file->path.parent_path()].push_back(file);
    }
    for (const auto& [key, files] : signedGroups) {
        // Cut-outs are photos in their own right, unless their photos are there too.
        const bool hasPhotos = std::ranges::any_of(files, [&](const File* file) {
            return std::ranges::any_of(names.of(*file), [&](const File* photo) {
                return signInName(*photo).empty() && std::ranges::none_of(photo->folders, isMaskFolder);
            });
        });
        if (mostLook(files, [&](MaskLook look) {
                return look == MaskLook::CutOut ? hasPhotos : look != MaskLook::Picture;
            }))
            for (File* file : files) file->become(Role::Mask);
    }
    for (const auto& [folder, files] : plainGroups)
        if (mostLook(files, [](MaskLook look) { return look == MaskLook::TwoLevels; }))
            for (File* file : files) file->become(Role::Mask);
}

/// Gives photos the masks that OpenSfM's and Nerfstudio's lists name for them.
void pairByLists(Pool& pool) {
    std::map<fs::path, File*> byPath;
    for (const Role role : {Role::Photo, Role::Mask})
        for (File* file : pool.with(role)) byPath[file->path] = file;
    for (const char* name : {"mask_list.txt", "transforms.json"}) {
        for (const File* list : pool.named(name)) {
            const std::string text = startOf(list->path, kLargestMaskList);
            for (const auto& [photoPath, maskPath] :
                 list->stem == "transforms" ? masksInTransforms(text) : masksInList(text)) {
                const auto photo = byPath.find((list->path.parent_path() / photoPath).lexically_normal());
                const auto mask = byPath.find((list->path.parent_path() / maskPath).lexically_normal());
                if (photo == byPath.end() || mask == byPath.end() || photo == mask) continue;
                mask->second->become(Role::Mask);
                if (mask->second->role == Role::Mask) photo->second->companions[kMaskCompanion] = mask->first;
            }
        }
    }
}

class Pairing {
public:
    explicit Pairing(Pool& pool)
        : pool_(pool), photos_(pool.with(Role::Photo)), masks_(pool.with(Role::Mask)) {
        for (const File* photo : photos_)
            if (photo->companions.contains(kMaskCompanion))
                listed_.insert(photo->companions.at(kMaskCompanion));
        std::erase_if(photos_, [](const File* photo) { return photo->companions.contains(kMaskCompanion); });
    }

    void run() {
        const PhotoNames names(photos_);
        Files strays;
        for (File* mask : masks_) {
            if (listed_.contains(mask->path)) continue;
            if (const Files photos = names.of(*mask); photos.empty())
                strays.push_back(mask);
            else
                offer(*mask, photos);
        }
        settleStrays(strays);
        for (File* photo : photos_)
            if (offers_.contains(photo)) choose(*photo, offers_.at(photo));
        pool_.doubt(unplaced_,
                    "{} could be the mask of photos in several folders, and is not used. Lay the masks out "
                    "in folders like the photos'.");
        pool_.doubt(contested_,
                    "There are several masks for {}, and none is used. Give the others the role \"other\".");
        pool_.doubt(
            misshapen_,
            "The mask of {} has another shape than the photo, and is not used. Make it from that photo.");
    }

private:
    /// To the nearest of the photos that it is named after.
    void offer(File& mask, Files photos) {
        int nearest = 0;
        for (const File* photo : photos) nearest = maxOf(nearest, closenessOf(mask, *photo));
        std::erase_if(photos, [&](const File* photo) { return closenessOf(mask, *photo) < nearest; });
        const auto isElsewhere = [&](const File* photo) {
            return photo->path.parent_path() != photos[0]->path.parent_path();
        };
        if (std::ranges::any_of(photos, isElsewhere)) return unplaced_.push_back(&mask);
        for (File* photo : photos) offers_[photo].push_back(&mask);
    }

    void choose(File& photo, Files masks) {
        Files all = masks;
        all.push_back(&photo);
        readHeaders(all);
        const auto rankOf = [&](const File* mask) {
            return std::tuple(mask->isRuled, closenessOf(*mask, photo), mask->size().x);
        };
        std::ranges::stable_sort(masks, std::greater(), rankOf);
        for (File* mask : masks) mask->reason = "Another mask is its photo's.";
        if (masks.size() > 1 && rankOf(masks[0]) == rankOf(masks[1])) return contested_.push_back(&photo);
        if (masks[0]->size().x > 0 && photo.size().x > 0 && !fitsPhoto(masks[0]->size(), *photo.info)) {
            masks[0]->reason = "It has another shape than its photo.";
            return misshapen_.push_back(&photo);
        }
        photo.companions[kMaskCompanion] = masks[0]->path;
    }

    /// The mask of a photo that was deleted does no harm. A folder of nothing else is laid out in a way that
    /// is not understood.
    void settleStrays(Files strays) {
        for (File* mask : strays) mask->reason = "No photo has its name.";
        if (strays.size() == 1 && strays[0]->isRuled) {
            readHeaders(photos_);
            readHeaders(strays);
            for (File* photo : photos_)
                if (!offers_.contains(photo) && fitsPhoto(strays[0]->size(), *photo->info))
                    offers_[photo] = strays;
        }
        std::set<fs::path> understood;
        for (const fs::path& mask : listed_) understood.insert(mask.parent_path());
        for (const auto& [photo, masks] : offers_)
            for (const File* mask : masks) understood.insert(mask->path.parent_path());
        std::erase_if(strays,
                      [&](const File* mask) { return understood.contains(mask->path.parent_path()); });
        pool_.doubt(strays,
                    "No photo is named like the mask {}, so it is not used. Name each mask after its photo. "
                    "One mask serves all photos once you give it the role \"mask\".");
    }

    Pool& pool_;
    Files photos_, masks_;
    std::set<fs::path> listed_;
    std::map<const File*, Files> offers_;
    Files unplaced_, contested_, misshapen_;
};

}  // namespace

void sortMasks(Pool& pool) {
    pairByLists(pool);
    findByLook(pool);
    Pairing(pool).run();
}

}  // namespace maquette::sorting
