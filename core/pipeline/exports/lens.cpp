#include <fmt/core.h>

#include "core/base/transform.h"
#include "core/io/file.h"
#include "core/io/lens_file.h"
#include "core/pipeline/export.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/graph/ports.h"

namespace maquette {
namespace {

bool hasPhotos(const std::vector<Capture>& captures) {
    return anyHas(captures, &CaptureKind::hasPhotos);
}

void checkLens(const Project& project, const std::filesystem::path& path, const Export::Paths&) {
    if (!hasPhotos(capturesOf(project)))
        throw Error({.code = "no_photos",
                     .subject = path.string(),
                     .cause = "only photos calibrate a lens, and this project has none",
                     .remedy = "Leave --lens out."});
}

void writeLens(const ExportJob& job) {
    Lensd best;
    long most = 0, all = 0;
    for (const Reader& capture : job.workspace.results().captures()) {
        const auto poses = capture.kind().hasPhotos ? capture.read(kPoses) : nullptr;
        if (!poses) continue;
        const SparseModel model = withoutSpins(*poses);
        all += model.placedCount();
        for (int lens = 0; lens < int(model.lenses.size()); ++lens)
            if (const long count = std::ranges::count(model.photos, lens, &PhotoPose::lens); count > most)
                best = model.lenses[lens], most = count;
    }
    if (most < all)
        job.warn({{"several_lenses",
                   fmt::format("{} holds the lens of {} of the {} photos. --cameras has every photo's.",
                               job.path.filename().string(), most, all)}});
    writeFile(job.path, lensFileOf(best));
}

}  // namespace

Export lensExport() {
    return {.name = "lens",
            .title = "Lens (OpenCV)",
            .help = "The calibration that most photos share, as OpenCV's YAML",
            .suffix = "-lens.yml",
            .suits = hasPhotos,
            .target = posesStageOf,
            .check = checkLens,
            .write = writeLens};
}

}  // namespace maquette
