#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/geo/map_system.h"
#include "core/io/file.h"
#include "core/pipeline/edits/map_edits.h"
#include "core/pipeline/export.h"
#include "core/pipeline/exports/map_checks.h"
#include "core/pipeline/maps.h"

namespace maquette {
namespace {

class ContourWriter {
public:
    ContourWriter(const std::filesystem::path& path, const ElevationModels& models)
        : file_(path),
          models_(models),
          decimals_(clampTo(int(std::ceil(-std::log10(models.layout.spacing / 20))), 0, 12)) {}

    /// GeoJSON without "crs" is taken to be in degrees, so even local coordinates are named.
    void writeGeoJson(const ContourLines& contours) {
        const MapSystem& system = models_.system;
        const std::string name = system.epsg > 0       ? fmt::format("urn:ogc:def:crs:EPSG::{}", system.epsg)
                                 : !system.wkt.empty() ? system.wkt
                                 : models_.isInMetres  ? R"(LOCAL_CS["Local",UNIT["metre",1]])"
                                                       : R"(LOCAL_CS["Local",UNIT["unknown",1]])";
        const nlohmann::json crs{{"type", "name"}, {"properties", {{"name", name}}}};
        file_.write(R"({"type": "FeatureCollection", "name": "contours", "crs": )" +
                    crs.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) +
                    R"(, "features": [)");
        for (const ContourLine& line : contours.lines) {
            std::string text = fmt::format(
                R"({}{{"type": "Feature", "properties": {{"elevation": {}, "major": {}}}, )"
                R"("geometry": {{"type": "LineString", "coordinates": [)",
                &line == &contours.lines.front() ? "\n" : ",\n", heightOf(line), contours.isMajor(line));
            for (const Vec2d point : line.points) {
                const auto [x, y] = onMap(point);
                text += fmt::format("[{}, {}, {}],", x, y, heightOf(line));
            }
            text.pop_back();
            file_.write(text + "]}}");
        }
        file_.write("\n]}\n");
        file_.commit();
    }

    /// R12, with each line at its elevation, on one of two layers.
    void writeDxf(const ContourLines& contours) {
        constexpr int kFeet = 2, kMetres = 6;
        const double unit = models_.isInMetres ? models_.system.unitM : 0;
        file_.write(
            fmt::format("0\nSECTION\n2\nHEADER\n9\n$ACADVER\n1\nAC1009\n9\n$INSUNITS\n70\n{}\n0\nENDSEC\n"
                        "0\nSECTION\n2\nENTITIES\n",
                        unit == 1           ? kMetres
                        : isUsualFoot(unit) ? kFeet
                                            : 0));
        for (const ContourLine& line : contours.lines) {
            const char* const layer = contours.isMajor(line) ? "CONTOUR_MAJOR" : "CONTOUR_MINOR";
            std::string text =
                fmt::format("0\nPOLYLINE\n8\n{}\n66\n1\n10\n0\n20\n0\n30\n{}\n", layer, heightOf(line));
            for (const Vec2d point : line.points) {
                const auto [x, y] = onMap(point);
                text +=
                    fmt::format("0\nVERTEX\n8\n{}\n10\n{}\n20\n{}\n30\n{}\n", layer, x, y, heightOf(line));
            }
            file_.write(text + fmt::format("0\nSEQEND\n8\n{}\n", layer));
        }
        file_.write("0\nENDSEC\n0\nEOF\n");
        file_.commit();
    }

private:
    /// With a point, so that a reader gives the field one type.
    static std::string heightOf(const ContourLine& line) {
        const std::string text = fmt::format("{:.12g}", line.height + 0.0);
        return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
    }
    [[nodiscard]] std::pair<std::string, std::string> onMap(Vec2d place) const {
        const Vec3d position = models_.layout.sheet.mapOf({place.x, place.y, 0});
        return {fmt::format("{:.{}f}", position.x, decimals_), fmt::format("{:.{}f}", position.y, decimals_)};
    }

    AtomicFile file_;
    const ElevationModels& models_;
    int decimals_;
};

void writeContours(const ExportJob& job) {
    const ProjectMaps maps(job.workspace);
    const std::vector<Vec2d> boundary = boundaryOf(job.workspace);
    const ContourLines contours = boundary.empty() ? maps.contours() : cutContours(maps.contours(), boundary);
    ContourWriter writer(job.path, maps.models());
    extensionOf(job.path) == ".dxf" ? writer.writeDxf(contours) : writer.writeGeoJson(contours);
    if (contours.lines.empty())
        job.warn({{"no_contours",
                   fmt::format("{} holds no line: the ground{} crosses no multiple of {:g}. Set a smaller "
                               "map.contour_interval.",
                               job.path.filename().string(), boundary.empty() ? "" : " within the boundary",
                               contours.interval)}});
}

void checkContours(const Project& project, const std::filesystem::path& path, const Export::Paths&) {
    if (const std::string extension = extensionOf(path);
        extension != ".geojson" && extension != ".json" && extension != ".dxf")
        throw Error({.code = "unknown_format",
                     .subject = path.string(),
                     .cause = "contours cannot be written in this format",
                     .remedy = "End the name with .geojson or .dxf."});
    checkPixelSizeEarly(project);
}

}  // namespace

Export contoursExport() {
    return {.name = "contours",
            .title = "Contours",
            .help = "The terrain's contours, as GeoJSON or DXF",
            .suffix = "-contours.geojson",
            .formats = {"GEOJSON", "DXF"},
            .target = [](const Graph&) { return std::string("elevation"); },
            .check = checkContours,
            .write = writeContours};
}

}  // namespace maquette
