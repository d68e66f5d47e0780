#include <fmt/core.h>

#include "core/io/file.h"
#include "core/io/splat_file.h"
#include "core/map/boundary.h"
#include "core/pipeline/export.h"
#include "core/pipeline/exports/map_checks.h"
#include "core/pipeline/stages/splats_stage.h"

namespace maquette {
namespace {

bool hasViews(const std::vector<Capture>& captures) {
    return anyHas(captures, &CaptureKind::views);
}

[[noreturn]] void refuseWithoutViews() {
    throw Error({.code = "no_photos",
                 .subject = "--splats",
                 .cause = "splats are learnt from colour pictures, and this project has none",
                 .remedy = "Leave --splats out."});
}

void write(const ExportJob& job) {
    // The files hold 24 bits of a coordinate, which must still tell neighbouring splats apart.
    constexpr double kFarthestInSceneSizes = 10;
    SplatList list = job.workspace.results().read(kSplats)->download();
    std::vector<Vec3f> positions;
    for (const Splat& one : list.splats) positions.push_back(one.position);
    const std::vector<std::uint8_t> isWithin = flagsWithinBoundary(job, positions);
    keepFlagged(list.splats, isWithin);
    keepFlagged(list.colors, isWithin);
    Similarity frame = job.exportFromWorld(extensionOf(job.path) == ".spz" ? UpAxis::Y : job.up);
    float size = 0;
    for (const Splat& one : list.splats) size = maxOf(size, norm(one.position));
    if (norm(frame.translation) > kFarthestInSceneSizes * frame.scale * size) {
        const auto [x, y, z] = frame.translation;
        const Vec3d shift{std::round(x), std::round(y), std::round(z)};
        frame.translation -= shift;
        job.warn(
            {{"splats_shifted",
              fmt::format("{} cannot hold coordinates so far from the origin. Add {:.0f}, {:.0f}, {:.0f} to "
                          "its own to get those of the other exports.",
                          job.path.filename().string(), shift.x, shift.y, shift.z)}});
    }
    transform(list, frame);
    writeSplats(job.path, list);
}

}  // namespace

Export splatsExport() {
    return {.name = "splats",
            .title = "Gaussian splats",
            .help = "Gaussian splats trained on the photos, as PLY or SPZ",
            .suffix = "-splats.ply",
            .formats = {"PLY", "SPZ"},
            .suits = hasViews,
            .target =
                [](const Graph& graph) {
                    if (!hasViews(graph.captures)) refuseWithoutViews();
                    return std::string("splats");
                },
            .check = [](const Project&, const std::filesystem::path& path,
                        const Export::Paths&) { checkSplatOutput(path); },
            .write = write};
}

}  // namespace maquette
