#include "core/io/file.h"
#include "core/io/trajectory.h"
#include "core/pipeline/export.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/stages/align_stage.h"
#include "core/project/soundness.h"

namespace maquette {
namespace {

bool hasScans(const std::vector<Capture>& captures) {
    return std::ranges::count(captures, &scansKind(), &Capture::kind) > 0;
}

void checkPoses(const Project& project, const std::filesystem::path& path, const Export::Paths&) {
    if (hasScans(capturesOf(project))) return;
    throw Error({.code = "not_scans",
                 .subject = path.string(),
                 .cause = "only range scans have such poses",
                 .remedy = "Use --cameras for photos, or --trajectory for a recording."});
}

void writeScanPoses(const ExportJob& job) {
    const Similarity frame = job.exportFromWorld();
    std::string text;
    for (const auto& [results, worldFromCapture] : placedCaptures(job.workspace.results())) {
        const auto alignment = results.read(kAlignment);
        const std::vector<std::string> names = results.namesOf(results.rosterOf(kAlignment));
        requireSound(!alignment || alignment->scans.size() == names.size());
        for (std::size_t scan = 0; scan < names.size(); ++scan) {
            const Rigid3d pose = alignment->scans[scan].worldFromFile();
            if (alignment->scans[scan].fate == ScanFate::Placed)
                text += poseLine(names[scan], (worldFromCapture ? frame * *worldFromCapture : frame) *
                                                  Similarity{1, pose.rotation, pose.translation});
        }
    }
    writeFile(job.path, text);
}

}  // namespace

Export posesExport() {
    return {.name = "poses",
            .title = "Poses of the scans",
            .help = "Each scan's name, then world-from-scan as 16 numbers",
            .suffix = "-poses.txt",
            .suits = hasScans,
            .target = posesStageOf,
            .check = checkPoses,
            .write = writeScanPoses};
}

}  // namespace maquette
