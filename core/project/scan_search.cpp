#include "core/project/scan_search.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/io/file.h"
#include "core/io/geometry_file.h"
#include "core/project/parts.h"
#include "core/project/photo_search.h"

namespace maquette {

std::vector<Input> findScans(const std::filesystem::path& path, std::size_t photoCount) {
    std::error_code ignored;
    const bool named = !std::filesystem::is_directory(path, ignored);
    const auto endsWith = [](const Input& file, const char* extension) {
        return extensionOf(file.path) == extension;
    };
    std::vector<Input> scans = filesAt(path);
    std::erase_if(scans, [&](const Input& file) {
        return !hasGeometryExtension(file.path) &&
               !(named && (endsWith(file, ".txt") || endsWith(file, ".glb")));
    });
    const auto dropUnlessAlone = [&](const auto& isDoubtful) {
        if (photoCount > 0 || !std::ranges::all_of(scans, isDoubtful)) std::erase_if(scans, isDoubtful);
    };
    std::set<std::filesystem::path> folders, exported;
    for (const Input& scan : scans)
        if (!named && folders.insert(scan.path.parent_path()).second)
            exported.merge(exportedFilesIn(scan.path.parent_path()));
    dropUnlessAlone(
        [&](const Input& file) { return exported.contains(file.path) || isReconstruction(file.path); });
    dropUnlessAlone([&](const Input& file) { return endsWith(file, ".csv"); });
    // Scanners save a picture or two beside each scan.
    if (photoCount > 0 && (scans.size() < 2 || photoCount > 2 * scans.size())) return {};
    for (Input& scan : scans) scan.kind = scan.capture = "scans";
    return scans;
}

void dropExportsAmongScans(std::vector<Input>& inputs) {
    namespace fs = std::filesystem;
    std::map<std::pair<fs::path, fs::path>, std::set<fs::path>> byPattern;
    for (const Input& input : inputs)
        if (input.kind == "scans")
            byPattern[{input.path.parent_path(), input.path.extension()}].insert(input.path);
    std::set<fs::path> dropped;
    for (const auto& [pattern, files] : byPattern) {
        std::set<fs::path> exports = exportedFilesIn(pattern.first);
        std::ranges::copy_if(files, std::inserter(exports, exports.end()), isReconstruction);
        std::error_code ignored;
        std::size_t alike = 0;
        for (const fs::directory_entry& entry : fs::directory_iterator(pattern.first, ignored))
            alike += entry.path().extension() == pattern.second ? 1 : 0;
        const auto scans =
            std::ranges::count_if(files, [&](const fs::path& file) { return !exports.contains(file); });
        if (alike == files.size() && scans >= 2) dropped.merge(exports);
    }
    std::erase_if(inputs,
                  [&](const Input& input) { return input.kind == "scans" && dropped.contains(input.path); });
}

}  // namespace maquette
