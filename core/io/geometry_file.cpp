#include "core/io/geometry_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/io/file.h"
#include "core/io/geometry/pdal.h"
#include "core/io/geometry/reading.h"
#include "core/io/geometry/writing.h"
#include "core/io/text_file.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;
namespace io = geometry_io;

struct Format {
    std::string_view extension;
    io::Content (*read)(const io::Source&) = nullptr;
    void (*write)(const io::Output&) = nullptr;
    std::string_view signature;
};

constexpr Format kFormats[] = {
    {".ply", io::readPly, io::writePly, "ply\n"},
    {".obj", io::readObj, io::writeObj},
    {".stl", io::readStl, io::writeStl},
    {".las", io::readLas, io::writeLas, "LASF"},
    {".laz", io::readLas, io::writeLaz},
    {".e57", io::readE57, io::writeE57, "ASTM-E57"},
    {".ptx", io::readPtx},
    {".glb", io::readGlb, nullptr, "glTF"},
    {".pcd", io::readPcd, nullptr, "# .PCD"},
    {".xyz", io::readTable, io::writeXyz},
    {".pts", io::readTable},
    {".csv", io::readTable},
    {".asc", io::readTable},
    {".txt", io::readTable},
};

const Format* formatOf(const fs::path& path) {
    const Format* found = std::ranges::find(kFormats, extensionOf(path), &Format::extension);
    return found == std::end(kFormats) ? nullptr : found;
}

}  // namespace

bool hasGeometryExtension(const fs::path& path) {
    return formatOf(path) != nullptr && formatOf(path)->extension != ".txt" &&
           formatOf(path)->extension != ".glb";
}

bool isSurveyFormat(const fs::path& path) {
    const std::string extension = extensionOf(path);
    return extension == ".las" || extension == ".laz" || extension == ".e57";
}

bool isReconstruction(const fs::path& path) {
    constexpr std::size_t kMarkWithin = 128;  // PLY, OBJ, STL and LAS have it that near the start.
    try {
        return readFile(path, kMarkWithin).find(io::kMadeMark) != std::string::npos;
    } catch (const Error&) {
        return false;
    }
}

Geometry readGeometry(const fs::path& path, GeometryExtras* extras, ReadFor purpose) {
    const std::string bytes = readText(path);  // No binary format starts like a byte-order mark.
    const Format* format = formatOf(path);
    for (const Format& other : kFormats)
        if (!other.signature.empty() && bytes.starts_with(other.signature)) format = &other;
    if (format == nullptr)
        throw Error(
            {.code = "unknown_format",
             .subject = path.string(),
             .cause = "it is not in a known format for clouds or meshes",
             .remedy = "Give a PLY, OBJ, STL, GLB, PCD, LAS, LAZ, E57, PTX, XYZ, PTS, CSV or TXT file."});
    const io::Source source{path, bytes, purpose};
    if (bytes.empty()) source.refuseCutOff("at once: it is empty");
    io::Content content = format->read(source);
    Geometry geometry = io::assemble(source, content);
    content.extras.isReconstruction = false;
    if (extras != nullptr) *extras = std::move(content.extras);
    return geometry;
}

void checkGeometryOutput(const fs::path& path) {
    if (isSurveyFormat(path) && extensionOf(path) != ".las") io::requirePdal(path);
    if (formatOf(path) != nullptr && formatOf(path)->write != nullptr) return;
    throw Error({.code = "unknown_format",
                 .subject = path.string(),
                 .cause = "this format cannot be written",
                 .remedy = "End the name with .ply, .obj, .stl, .las, .laz, .copc.laz, .e57 or .xyz."});
}

std::vector<Warning> writeGeometry(const fs::path& path, const Geometry& geometry,
                                   const GeometryExtras& extras) {
    checkGeometryOutput(path);
    require(extras.remainders.empty() || extras.remainders.size() == geometry.positions.size(),
            "there is a remainder for each position");
    const Format& format = *formatOf(path);
    if (format.extension == ".stl" && geometry.faces.empty())
        throw Error({.code = "no_faces",
                     .subject = path.string(),
                     .cause = "STL holds only faces, and this is a cloud of points",
                     .remedy = "Write a PLY, LAS or XYZ file instead."});
    AtomicFile file(path);
    format.write({geometry, extras, file, path});
    file.commit();

    std::vector<Warning> warnings;
    const auto warn = [&](const char* code, const char* what) {
        warnings.push_back(
            {code, fmt::format("{}: this format holds no {}.", path.filename().string(), what)});
    };
    if (!geometry.faces.empty() && (isSurveyFormat(path) || format.extension == ".xyz"))
        warn("faces_dropped", "faces, so only the vertices were written");
    if (!geometry.colors.empty() && format.extension == ".stl") warn("colors_dropped", "colours");
    if ((!extras.crsWkt.empty() || !extras.geoKeys.directory.empty()) && !isSurveyFormat(path))
        warn("crs_dropped", "coordinate system");
    const PointRecords& records = extras.records;
    if (format.extension == ".e57" && !records.times.empty())
        warn("attributes_dropped", "times; LAS and PLY do");
    if ((!records.times.empty() || !std::ranges::all_of(records.fields, &std::vector<float>::empty)) &&
        !isSurveyFormat(path) && format.extension != ".ply")
        warn("attributes_dropped", "intensities, classes or times; LAS and PLY do");
    return warnings;
}

}  // namespace maquette
