#include "app/cli/export_options.h"

#include <nlohmann/json.hpp>

#include "app/cli/json_forms.h"
#include "core/base/text.h"

namespace maquette::cli {

std::vector<Parameter> exportParameters() {
    std::vector<Parameter> parameters;
    for (const Export& one : allExports())
        parameters.push_back(
            {.name = "--" + one.name, .help = one.help, .valueName = one.isFolder() ? "FOLDER" : "FILE"});
    parameters.push_back({.name = "--coordinates",
                          .help = "Of meshes, clouds and cameras: the model's, which is the default, the "
                                  "map's, or the map's less an offset",
                          .choices = {kExportCoordinateNames.begin(), kExportCoordinateNames.end()}});
    parameters.push_back(
        {.name = "--up", .help = "The axis that points up; z by default", .choices = {"y", "z"}});
    parameters.push_back({.name = "--unit",
                          .help = "Of lengths; m by default, but mm for a solid's 3MF and STL",
                          .choices = lengthUnitSymbols()});
    parameters.push_back(overwriteParameter());
    return parameters;
}

ExportRequest exportRequestOf(const Arguments& arguments) {
    ExportRequest request{.up = arguments.one("--up") == "y" ? UpAxis::Y : UpAxis::Z,
                          .overwrite = overwriteOf(arguments),
                          .unit = lengthUnitNamed(arguments.one("--unit"))};
    for (const Export& one : allExports())
        if (const std::string path = arguments.one("--" + one.name); !path.empty())
            request.paths[one.name] = path;
    for (std::size_t i = 0; i < kExportCoordinateNames.size(); ++i)
        if (arguments.one("--coordinates") == kExportCoordinateNames[i])
            request.coordinates = ExportCoordinates(i);
    return request;
}

Json exportAndTell(const Workspace& workspace, const ExportRequest& request, JobControl& control,
                   Console& console) {
    Json warnings = Json::array();
    for (const Warning& warning : exportResults(workspace, request, &control)) {
        console.say(warning.message);
        warnings.push_back(jsonOf(warning));
    }
    std::vector<std::string> written;
    for (const Export& one : allExports())
        if (request.paths.contains(one.name)) written.push_back(request.paths.at(one.name).string());
    console.say("Wrote " + joined(written, ", ") + '.');
    return {{"written", written}, {"warnings", warnings}};
}

}  // namespace maquette::cli
