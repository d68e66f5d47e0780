#include "core/io/file.h"
#include "core/io/geometry_file.h"
#include "core/io/output_format.h"
#include "core/io/three_mf.h"
#include "core/pipeline/export.h"
#include "core/pipeline/exports/mesh.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/stages/solid_stage.h"
#include "core/proximity/even_samples.h"

namespace maquette {
namespace {

void checkFormat(const Project&, const std::filesystem::path& path, const Export::Paths&) {
    requireExtension(path, {".3mf", ".stl", ".obj", ".ply"}, "a solid cannot be written in this format");
}

/// A level base stays exactly level, and at 0 if it is there: the way through the world leaves a rounding.
/// The origin goes into the positions unless that would cost them their precision, so that an STL is binary.
void place(Geometry& shape, Similarity exportFromShape) {
    constexpr double kRounding = 1e-9;
    constexpr double kNear = 30;  // In the solid's size. That far out, a float has lost five of its 24 bits.
    const double size = proximity::extentOf(shape.positions).longestSide() * exportFromShape.scale;
    for (int row = 0; row < 3; ++row) {
        for (int column = 0; column < 3; ++column)
            if (double& entry = exportFromShape.rotation.rows[row][column]; std::abs(entry) < kRounding)
                entry = 0;
        if (double& shift = exportFromShape.translation[row]; std::abs(shift) < kRounding * size) shift = 0;
    }
    transform(shape, exportFromShape);
    if (norm(shape.origin) > kNear * size) return;
    const Vec3d origin = std::exchange(shape.origin, {});
    for (Vec3f& position : shape.positions) position = (origin + position.as<double>()).as<float>();
}

void writeSolid(const ExportJob& job) {
    const std::string extension = extensionOf(job.path);
    const bool isForPrinter = extension == ".3mf" || extension == ".stl";
    ExportJob inUnit = job;
    if (!job.unit && isForPrinter && isInMetres(job.workspace)) inUnit.unit = kMillimetre;
    if (!job.unit && !isInMetres(job.workspace)) job.warn({noScaleWarning(job.path)});

    SolidBody body = *job.workspace.results().read(kSolid);
    place(body.shape, inUnit.exportFromWorld() * body.worldFromShape);
    if (extension == ".3mf") return write3mf(job.path, body.shape, inUnit.unit.value_or(kMillimetre));
    if (extension == ".stl") body.shape.colors.clear();
    job.warn(writeGeometry(job.path, body.shape));
}

}  // namespace

Export solidExport() {
    return {.name = "solid",
            .title = "Solid, to print",
            .help = "The object as one closed piece, as 3MF with colour, STL, OBJ or PLY",
            .suffix = "-solid.3mf",
            .formats = {"3MF", "STL", "OBJ", "PLY"},
            .target = [](const Graph&) { return std::string("solid"); },
            .check = checkFormat,
            .write = writeSolid};
}

}  // namespace maquette
