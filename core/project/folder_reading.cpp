#include "core/project/folder_reading.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/io/file.h"
#include "core/io/geometry_file.h"
#include "core/io/video.h"
#include "core/project/capture_levels.h"
#include "core/project/input_contents.h"
#include "core/project/inputs.h"
#include "core/project/phones.h"
#include "core/project/photo_search.h"
#include "core/project/recordings.h"
#include "core/project/scan_search.h"
#include "core/project/sorting.h"
#include "core/project/supplied.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;
using sorting::File, sorting::Files;

Role roleOfInput(const Input& input) {
    if (!suppliedStageOf(input).empty()) return Role::Model;
    if (input.kind != "photos") return input.kind == "scans" ? Role::Scan : Role::Depth;
    return !isNamedLikePhoto(input.path) && isVideo(input.path) ? Role::Video : Role::Photo;
}

Role roleOfCompanion(const std::string& name) {
    static const std::map<std::string, Role> roles{{"color", Role::Photo},           {"depth", Role::Depth},
                                                   {"confidence", Role::Confidence}, {"mask", Role::Mask},
                                                   {"cameras", Role::Model},         {"points", Role::Model},
                                                   {"positions", Role::Positions}};
    return roles.contains(name) ? roles.at(name) : Role::Poses;
}

/// For a file that nothing has claimed, and that is not used.
void label(File& file) {
    const std::string name = lowerCase(file.path.filename().string());
    const bool isOfColmap = (file.stem == "cameras" || file.stem == "images" || file.stem == "points3d") &&
                            (name.ends_with(".bin") || name.ends_with(".txt"));
    if (file.isClaimed)
        file.become(Role::Other, "It is no frame of the recording. Its lists of frames are read.");
    else if (isOfColmap)
        file.become(Role::Model, "A COLMAP model is used only if you name its folder.");
    else if (hasGeometryExtension(file.path) && !name.ends_with(".csv"))
        file.become(Role::Model, "A mesh or a cloud beside other inputs is used only if you name it.");
    else if (name.starts_with("transforms") && name.ends_with(".json"))
        file.become(Role::Poses, "The cameras are solved from the photos.");
}

/// A recording's colour images are not photos of their own, even if their folder is named too.
void dropCompanions(std::vector<Input>& inputs) {
    std::set<fs::path> folders;
    for (const Input& input : inputs)
        if (input.companions.contains("color")) folders.insert(input.companions.at("color").parent_path());
    std::erase_if(inputs, [&](const Input& input) {
        return input.kind == "photos" && folders.contains(input.path.parent_path());
    });
}

class Sorter {
public:
    Sorter(std::vector<fs::path> paths, std::vector<Input> supplied, RoleRules rules)
        : paths_(std::move(paths)),
          rules_(std::move(rules)),
          supplied_(std::move(supplied)),
          found_(paths_.size()) {}

    [[nodiscard]] bool findsPhotos() {
        gather(0);
        sorting::sortDerived(pool_);
        return !found_[0].empty() || hasPhotos();
    }

    Reading run() {
        for (std::size_t place = 0; place < paths_.size(); ++place) gather(place);
        for (const auto step : {sorting::sortDerived, sorting::sortReduced, sorting::sortMasks,
                                sorting::sortRawTwins, sorting::sortBands})
            step(pool_);
        for (std::size_t place = 0; place < paths_.size(); ++place)
            if (found_[place].empty()) sortScans(place);
        sorting::sortVideos(pool_);
        collectInputs();
        if (hasPhotos()) {
            chooseList(Role::Positions, "geo.txt");
            chooseList(Role::Control, "gcp_list.txt");
        }
        collectFiles();
        rules_.requireFit(reading_.files);
        reading_.warnings = std::move(pool_.warnings);
        return std::move(reading_);
    }

private:
    void gather(std::size_t place) {
        const fs::path& path = paths_[place];
        std::error_code error;
        if (!fs::exists(path, error))
            throw Error({.code = "no_inputs",
                         .subject = path.string(),
                         .cause = "there is no such file or folder",
                         .remedy = "Check the name."});
        const bool isNamed = !fs::is_directory(path, error);
        const fs::path root = fs::canonical(isNamed ? fs::absolute(path).parent_path() : path, error);
        std::vector<File> files;
        for (const Input& entry : filesAt(path)) {
            File& file = files.emplace_back(File{{entry.name, entry.path}, place, isNamed});
            file.stem = lowerCase(entry.path.stem().string());
            const fs::path within = (root.filename() / entry.name).parent_path();
            for (const fs::path& folder : within) file.folders.push_back(lowerCase(folder.string()));
            if (const std::optional<Role> role = rules_.of(file)) file.role = *role, file.isRuled = true;
        }
        // A recording's layout claims its folder whole, unless the user calls some of its files photos.
        if (std::ranges::none_of(files, [](const File& file) { return file.role == Role::Photo; }))
            found_[place] = findRecording(path);
        for (File& file : files) {
            file.isClaimed = !found_[place].empty();
            if (!file.isClaimed && !file.isRuled)
                file.role = isPhoto(file.path) ? Role::Photo : isVideo(file.path) ? Role::Video : Role::Other;
            if (const auto [known, isNew] = indexOf_.try_emplace(file.path, pool_.files.size()); isNew)
                pool_.files.push_back(std::move(file));
            else
                pool_.files[known->second].isNamed |= isNamed;
        }
    }

    [[nodiscard]] bool hasPhotos() {
        return !pool_.with(Role::Photo).empty() || !pool_.with(Role::Video).empty();
    }

    [[nodiscard]] File* find(const fs::path& path) {
        return indexOf_.contains(path) ? &pool_.files[indexOf_.at(path)] : nullptr;
    }

    /// A folder is one of photos or one of scans, unless the user says otherwise.
    void sortScans(std::size_t place) {
        Files others;
        for (auto file = std::ranges::lower_bound(pool_.files, place, {}, &File::place);
             file != pool_.files.end() && file->place == place; ++file)
            if (!file->isRuled && (file->role == Role::Photo || file->role == Role::Video))
                others.push_back(&*file);
        const std::size_t photoCount = others.size();
        const std::vector<Input> scans = findScans(paths_[place], photoCount);
        std::size_t taken = 0;
        for (const Input& scan : scans)
            if (File* const file = find(scan.path); file != nullptr && !file->isRuled)
                file->become(Role::Scan), ++taken;
        if (taken == 0) return;
        for (File* file : others) file->become(Role::Other, "It is a picture beside scans.");
        if (photoCount >= kFewestOfACapture && photoCount > taken)
            pool_.doubt(others,
                        "The folder is taken for one of scans, so the pictures {} are passed over. To use "
                        "them too, give them the role \"photo\".");
    }

    void collectInputs() {
        std::vector<std::vector<Input>> loose(paths_.size());
        for (const File& file : pool_.files) {
            if (file.role != Role::Scan && file.role != Role::Photo && file.role != Role::Video) continue;
            const char* kind = file.role == Role::Scan ? "scans" : "photos";
            loose[file.place].push_back({.name = file.name,
                                         .path = file.path,
                                         .kind = kind,
                                         .capture = kind,
                                         .companions = file.companions});
        }
        std::vector<Input>& inputs = reading_.inputs;
        for (std::size_t place = 0; place < paths_.size(); ++place) {
            std::ranges::stable_sort(loose[place], naturallyBefore, &Input::name);
            std::erase_if(found_[place], [&](const Input& input) { return isRuled(input.path); });
            for (Input& input : found_[place])
                std::erase_if(input.companions,
                              [&](const auto& companion) { return isRuled(companion.second); });
            for (std::vector<Input>* some : {&found_[place], &loose[place]})
                std::ranges::move(*some, std::back_inserter(inputs));
        }
        inputs.insert(inputs.end(), supplied_.begin(), supplied_.end());
        dropCompanions(inputs);
        if (std::ranges::none_of(pool_.with(Role::Scan), &File::isRuled)) dropExportsAmongScans(inputs);
    }

    [[nodiscard]] bool isRuled(const fs::path& path) { return find(path) != nullptr && find(path)->isRuled; }

    /// The one that the user has chosen, or else the one nearest the top: programs copy it into their output.
    void chooseList(Role role, const char* usualName) {
        Files lists = pool_.with(role);
        std::erase_if(lists, [](const File* list) { return extensionOf(list->path) == ".srt"; });
        const bool isChosen = !lists.empty();
        for (File* list : pool_.named(usualName)) {
            list->become(role, supplied_.empty() ? "Only one such list is used."
                                                 : "A model of your own keeps its frame.");
            if (!isChosen && supplied_.empty()) lists.push_back(list);
        }
        if (lists.empty()) return;
        const std::size_t top = std::ranges::min(lists, {}, [](const File* list) {
                                    return list->folders.size();
                                })->folders.size();
        std::erase_if(lists, [&](const File* list) { return list->folders.size() > top; });
        if (lists.size() == 1)
            reading_.settings[settingFor(role)] = lists[0]->path;
        else
            pool_.doubt(lists,
                        "A project takes one list of a kind, so none of {} is used. Join them, or give the "
                        "others the role \"other\".");
    }

    void collectFiles() {
        std::map<fs::path, Role> used = rolesInUse(reading_.inputs, reading_.settings);
        for (const auto& [path, role] : rolesInPhoneExports(reading_.inputs)) used[path] = role;
        for (File& file : pool_.files) {
            if (const auto entry = used.extract(file.path)) {
                file.role = entry.mapped();
                file.isUsed = true;
                file.reason.clear();
            } else if (file.role == Role::Scan) {
                file.become(Role::Export);
            } else if (file.role == Role::Other && file.reason.empty()) {
                label(file);
            }
            reading_.files.push_back(static_cast<const FileRole&>(file));
        }
        // Those that lie beside what was named.
        for (const auto& [path, role] : used)
            if (std::error_code ignored; fs::exists(path, ignored))
                reading_.files.push_back({path.filename(), path, role, true});
    }

    std::vector<fs::path> paths_;  ///< Without those that are supplied.
    RoleRules rules_;
    std::vector<Input> supplied_;
    std::vector<std::vector<Input>> found_;  ///< For each path, what has claimed it.
    sorting::Pool pool_;
    std::map<fs::path, std::size_t> indexOf_;
    Reading reading_;
};

}  // namespace

fs::path folderMaskOf(const Input& input) {
    const auto mask = input.companions.find(kMaskCompanion);
    return mask == input.companions.end() ? fs::path() : mask->second;
}

Reading sortFiles(const std::vector<fs::path>& paths, const RoleRules& rules) {
    std::vector<fs::path> others = paths;
    std::vector<Input> supplied = takeSupplied(others);
    return Sorter(std::move(others), std::move(supplied), rules).run();
}

Reading readFolders(const std::vector<fs::path>& paths, const RoleRules& rules) {
    Reading reading = sortFiles(paths, rules);
    if (reading.inputs.empty())
        throw Error(
            {.code = "no_inputs",
             .subject = paths.size() == 1 ? paths.front().string() : "The inputs",
             .cause = "no photo, video, depth-camera recording or range scan was found",
             .remedy = (reading.files.empty() ? "" : summaryOf(reading.files) + " --role overrules that. ") +
                       "Name a folder of photos or scans, the files themselves, or a recording's folder."});
    checkInputCount(reading.inputs.size(), paths.front());
    measureCaptureLevels(reading.inputs);
    refreshHashes(reading.inputs);
    return reading;
}

bool holdsPhotos(const fs::path& folder) {
    return Sorter({folder}, {}, RoleRules()).findsPhotos();
}

const char* settingFor(Role role) {
    return role == Role::Positions ? "gps.file" : role == Role::Control ? "control.file" : nullptr;
}

std::map<fs::path, Role> rolesInUse(const std::vector<Input>& inputs, const SettingValues& settings) {
    std::map<fs::path, Role> roles;
    for (const Input& input : inputs) {
        roles[input.path] = roleOfInput(input);
        for (const auto& [name, path] : input.companions) roles.try_emplace(path, roleOfCompanion(name));
    }
    for (const Role role : {Role::Positions, Role::Control})
        if (const auto list = settings.find(settingFor(role));
            list != settings.end() && !list->second.empty())
            roles[list->second] = role;
    return roles;
}

}  // namespace maquette
