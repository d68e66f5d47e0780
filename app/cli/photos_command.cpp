#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "app/cli/command.h"
#include "app/cli/status.h"
#include "core/base/parallel.h"
#include "core/pipeline/photo_table.h"
#include "core/project/project_file.h"

namespace maquette::cli {
namespace {

template <class T>
Json orNull(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

template <class T>
std::string cell(const std::optional<T>& value, int decimals) {
    return value ? fmt::format("{:.{}f}", double(*value), decimals) : "-";
}

std::vector<float> crispnessOf(const Project& project, const PhotoTable& table) {
    std::map<std::string, const Input*> inputs;
    for (const Input& input : project.inputs) inputs[input.name] = &input;
    std::vector<float> crispness(table.photos.size(), -1);
    parallelFor(crispness.size(), [&](std::size_t row) {
        const Input& input = *inputs.at(table.photos[row].name);
        if (input.kind == "photos") crispness[row] = crispnessOfFile(input.path);
    });
    return crispness;
}

void listPhotos(const Arguments& arguments, Console& console) {
    const OpenProject open(loadProject(arguments.one("PROJECT")));
    const PhotoTable table = photoTableOf(open.workspace());
    const auto sharpness = sharpnessAmong(crispnessOf(open.workspace().project(), table));
    constexpr const char* kLine = "{:<9} {:>9} {:>8} {:>7} {:>9} {:>5}  {}\n";
    Json json{{"photos", Json::array()}, {"lenses", Json::array()}};
    std::string text =
        fmt::format(kLine, "fate", "sharpness", "matches", "points", "error_px", "lens", "name");
    for (std::size_t index = 0; index < table.photos.size(); ++index) {
        const PhotoRow& row = table.photos[index];
        json["photos"].push_back({{"name", row.name},
                                  {"fate", nameOf(row.fate)},
                                  {"reason", row.reason},
                                  {"sharpness", orNull(sharpness[index])},
                                  {"matches", orNull(row.matches)},
                                  {"points", orNull(row.points)},
                                  {"error_px", orNull(row.errorPx)},
                                  {"lens", orNull(row.lens)}});
        text += fmt::format(kLine, nameOf(row.fate), cell(sharpness[index], 2), cell(row.matches, 0),
                            cell(row.points, 0), cell(row.errorPx, 2), cell(row.lens, 0), row.name);
    }
    for (const auto& [lens, photos] : table.lenses) {
        text += fmt::format(
            "\nLens {}: {}, {} by {}, focal length {:.1f} px, centre {:.1f}, {:.1f}, k1 {:.4f}, k2 {:.4f}",
            json["lenses"].size(), kindOfLens(lens), lens.width, lens.height, lens.fx, lens.cx, lens.cy,
            lens.k1, lens.k2);
        json["lenses"].push_back({{"model", kindOfLens(lens)},
                                  {"photos", photos.size()},
                                  {"width", lens.width},
                                  {"height", lens.height},
                                  {"intrinsics", {lens.fx, lens.fy, lens.cx, lens.cy}},
                                  {"radial", {lens.k1, lens.k2, lens.k3, lens.k4}},
                                  {"tangential", {lens.p1, lens.p2}}});
    }
    console.result(json, table.lenses.empty() ? text : text + '\n');
}

}  // namespace

Command photosCommand() {
    return {"photos",
            "Lists each photo's sharpness, matches, error and fate, and the lenses",
            {projectParameter()},
            listPhotos};
}

}  // namespace maquette::cli
