#include <fmt/core.h>

#include <pugixml.hpp>

#include "core/base/text.h"
#include "core/io/geometry/e57.h"
#include "core/io/geometry/pdal.h"

// ASTM E57. The program pdal decodes the points and moves them by their scans' poses. It does not tell the
// poses, so those come from the file's XML.
namespace maquette::geometry_io {
namespace {

constexpr std::size_t kLongestXml = 64 << 20;

}  // namespace

std::string e57::xmlOf(const Source& source) {
    const std::string_view bytes = source.bytes;
    if (!bytes.starts_with(std::string_view("ASTM-E57").substr(0, bytes.size())))
        source.refuse("it does not start like an E57 file");
    if (bytes.size() < kHeaderBytes) source.refuseCutOff("in its header");
    const auto [fileBytes, start, length, pageBytes] = load<std::array<std::uint64_t, 4>>(&bytes[16]);
    if (bytes.size() < fileBytes) source.refuseCutOff(bytes.size(), fileBytes, "bytes");
    if (pageBytes != kPageBytes || length > kLongestXml)
        source.refuse("its header is damaged, or its XML is over 64 MiB");
    std::string xml;
    for (std::size_t at = start; at < bytes.size() && xml.size() < length; at += kPageBytes - at % kPageBytes)
        xml += bytes.substr(
            at, kPageBytes - kChecksumBytes - minOf(at % kPageBytes, kPageBytes - kChecksumBytes));
    xml.resize(minOf<std::size_t>(xml.size(), length));
    return xml;
}

namespace {

/// The mark "invalid" is for rays that met nothing. Those lie at the scanner; the few programs that mark
/// other points so have still given them a place.
void judgeInvalid(const Source& source, const std::vector<Station>& stations, Content& content) {
    constexpr double kAtScannerM = 1e-6;
    content.dropsInvalid = true;
    std::size_t placed = 0;
    auto station = stations.begin();
    for (std::size_t i = 0; i < content.invalid.size(); ++i) {
        while (i >= station->end) ++station;
        if (!content.invalid[i] || !(norm(content.positions[i] - station->position) > kAtScannerM)) continue;
        ++placed;
        content.invalid[i] = source.purpose == ReadFor::Use;
    }
    if (placed > 0)
        content.extras.warnings.push_back(source.warning(
            "points_invalid",
            fmt::format("{} {} that the file marks as invalid, though it gives them a place.",
                        source.purpose == ReadFor::Use ? "left out" : "kept", counted(placed, "point"))));
}

}  // namespace

GeometryExtras describeE57(const Source& source) {
    const std::string xml = e57::xmlOf(source);
    pugi::xml_document document;
    document.load_buffer(xml.data(), xml.size());
    const pugi::xml_node root = document.child("e57Root");
    GeometryExtras extras;
    std::size_t total = 0;
    for (const pugi::xml_node scan : root.child("data3D").children("vectorChild")) {
        const pugi::xml_node shift = scan.child("pose").child("translation");
        const auto along = [&](const char* axis) { return parseNumber(shift.child_value(axis)).value_or(0); };
        total += minOf<std::size_t>(scan.child("points").attribute("recordCount").as_ullong(), INT32_MAX);
        extras.stations.push_back({{along("x"), along("y"), along("z")}, total});
    }
    if (total == 0) source.refuse(root.empty() ? "its XML is damaged" : "it holds no points");
    if (total >= INT32_MAX) source.refuse("it holds more than 2,147,483,647 points");
    if (const std::string_view system = trimmed(root.child_value("coordinateMetadata"));
        system.ends_with(']') && system.size() < 0xffff)
        extras.crsWkt = system;
    return extras;
}

Content readE57(const Source& source) {
    const GeometryExtras described = describeE57(source);
    const std::vector<Station>& stations = described.stations;
    const std::string ply =
        translateWithPdal(source, "in.e57", "out.ply", {"--writers.ply.storage_mode=little endian"});
    Content content = readPly({source.path, ply, source.purpose});
    if (content.positions.size() != stations.back().end)
        source.refuseCutOff(content.positions.size(), stations.back().end, "points");
    judgeInvalid(source, stations, content);
    // A single scan without a pose may be a finished cloud, which no one scanner saw.
    if (stations.size() > 1 || stations[0].position != Vec3d{}) content.extras.stations = stations;
    content.extras.crsWkt = described.crsWkt;
    return content;
}

}  // namespace maquette::geometry_io
