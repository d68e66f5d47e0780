#include "core/project/supplied.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <sstream>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/colmap_fields.h"
#include "core/io/file.h"
#include "core/io/geometry_file.h"
#include "core/io/text_file.h"
#include "core/project/folder_reading.h"
#include "core/project/input_contents.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSupplies = "supplies";

bool isFile(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored);
}

/// By the first. Points that only seed splats have no tracks, and are as good as none.
bool hasPoints(const fs::path& file, ColmapFormat format) {
    constexpr std::size_t kTrackLengthAt = 51, kFieldsBeforeTrack = 8, kLongestComment = 4096;
    if (!isFile(file)) return false;
    if (format == ColmapFormat::Binary)
        return readFile(file, kTrackLengthAt + 8).find_first_not_of('\0', kTrackLengthAt) !=
               std::string::npos;
    std::string text = readText(file, kLongestComment);
    std::ranges::replace(text, '\r', '\n');
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        std::istringstream stream(line);
        const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
        if (!words.empty() && !words[0].starts_with('#')) return words.size() > kFieldsBeforeTrack;
    }
    return false;
}

/// Two of the three files are enough here, so that the reader can say what is missing.
std::optional<Input> modelIn(const fs::path& folder) {
    for (const ColmapFormat format : {ColmapFormat::Binary, ColmapFormat::Text}) {
        if (!isFile(colmapFile(folder, "cameras", format)) || !isFile(colmapFile(folder, "images", format)))
            continue;
        const fs::path real = fs::canonical(folder), points = colmapFile(real, "points3D", format);
        Input model{.name = colmapFile(real.filename(), "images", format).generic_string(),
                    .path = colmapFile(real, "images", format),
                    .companions = {{"cameras", colmapFile(real, "cameras", format)}, {"points", points}},
                    .facts = {{kSupplies, "cameras"}}};
        if (!hasPoints(points, format)) model.facts["points"] = "none";
        return model;
    }
    return std::nullopt;
}

std::optional<Input> modelAt(const fs::path& path) {
    if (isFile(path)) {
        const fs::path stem = path.stem(), extension = path.extension();
        const bool isPart = (stem == "cameras" || stem == "images" || stem == "points3D") &&
                            (extension == ".bin" || extension == ".txt");
        return isPart ? modelIn(fs::absolute(path).parent_path()) : std::nullopt;
    }
    std::optional<Input> model = modelIn(path);
    if (!model) model = modelIn(path / "0");
    return model && !holdsPhotos(path) ? model : std::nullopt;
}

/// A file without faces is a scan. One that cannot be read counts as a mesh, whose stage then says why.
bool isMeshFile(const fs::path& path) try {
    const std::string extension = extensionOf(path);
    return (extension == ".ply" || extension == ".obj" || extension == ".stl" || extension == ".glb") &&
           isFile(path) && !readGeometry(path).faces.empty();
} catch (const Error&) {
    return true;
}

Input meshAt(const fs::path& path) {
    return {.name = path.filename().string(),
            .path = fs::canonical(fs::absolute(path).parent_path()) / path.filename(),
            .facts = {{kSupplies, "mesh"}}};
}

const Input* lastEnabled(const Project& project, const std::string& stage) {
    const auto found = std::find_if(project.inputs.rbegin(), project.inputs.rend(), [&](const Input& input) {
        return suppliedStageOf(input) == stage && project.stateOf(input.name) == InputState::Enabled;
    });
    return found == project.inputs.rend() ? nullptr : &*found;
}

}  // namespace

std::string suppliedStageOf(const Input& input) {
    const auto fact = input.facts.find(kSupplies);
    return fact == input.facts.end() ? "" : fact->second;
}

const Input* suppliedInput(const Project& project, const std::string& stage) {
    return stage == "mesh" && lastEnabled(project, "cameras") == nullptr ? nullptr
                                                                         : lastEnabled(project, stage);
}

bool lacksPoints(const Input& model) {
    return model.facts.contains("points");
}

std::vector<Input> takeSupplied(std::vector<fs::path>& paths) {
    std::vector<Input> supplied;
    std::erase_if(paths, [&](const fs::path& path) {
        std::optional<Input> model = modelAt(path);
        if (model) supplied.push_back(*model);
        return model.has_value();
    });
    if (supplied.empty()) return supplied;
    std::erase_if(paths, [&](const fs::path& path) {
        const bool isMesh = isMeshFile(path);
        if (isMesh) supplied.push_back(meshAt(path));
        return isMesh;
    });
    return supplied;
}

void supplyIfMesh(Input& input, const Project& project) {
    if (input.kind != "scans" || lastEnabled(project, "cameras") == nullptr || !isMeshFile(input.path))
        return;
    std::vector<Input> mesh{meshAt(input.path)};
    refreshHashes(mesh);
    input = mesh.front();
}

}  // namespace maquette
