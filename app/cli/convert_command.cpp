#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "app/cli/command.h"
#include "app/cli/console.h"
#include "app/cli/json_forms.h"
#include "core/base/text.h"
#include "core/geo/geotiff_keys.h"
#include "core/io/file.h"
#include "core/io/geometry_file.h"

namespace maquette::cli {
namespace {

void convert(const Arguments& arguments, Console& console) {
    const std::filesystem::path in = arguments.one("IN"), out = arguments.one("OUT");
    checkGeometryOutput(out);
    std::error_code ignored;
    if (std::filesystem::equivalent(in, out, ignored))
        throw Error({.code = "bad_output",
                     .subject = out.string(),
                     .cause = "it is the input",
                     .remedy = "Choose another name."});
    GeometryExtras extras;
    const bool isLas = extensionOf(out) == ".las" || extensionOf(out) == ".laz";
    const Geometry geometry = readGeometry(in, &extras, isLas ? ReadFor::ConvertingAll : ReadFor::Converting);
    if (isSurveyFormat(out) && extras.crsWkt.empty())
        extras.crsWkt = geo::wktOf(extras.geoKeys, in.filename(), extras.warnings);
    for (const Warning& warning : writeGeometry(out, geometry, extras)) extras.warnings.push_back(warning);

    Json warnings = Json::array();
    for (const Warning& warning : extras.warnings) {
        console.say("Warning: " + warning.message);
        warnings.push_back(jsonOf(warning));
    }
    const std::size_t vertices = geometry.positions.size(), faces = geometry.faces.size();
    console.result({{"vertices", vertices}, {"faces", faces}, {"warnings", warnings}},
                   faces == 0
                       ? fmt::format("Converted {}.", counted(vertices, "point"))
                       : fmt::format("Converted {} vertices and {}.", vertices, counted(faces, "face")));
}

}  // namespace

Command convertCommand() {
    return {"convert",
            "Converts a cloud or a mesh to another format",
            {{.name = "IN",
              .help = "A PLY, OBJ, STL, GLB, PCD, LAS, LAZ, E57, PTX, XYZ, PTS, CSV or TXT file",
              .required = true},
             {.name = "OUT",
              .help = "A name that ends with .ply, .obj, .stl, .las, .laz, .copc.laz, .e57 or .xyz",
              .required = true}},
            convert};
}

}  // namespace maquette::cli
