#pragma once

#include "core/pipeline/new_project.h"
#include "core/pipeline/sample_recording.h"
#include "core/pipeline/sample_scans.h"
#include "core/project/inputs.h"
#include "core/project/project_file.h"
#include "tests/ui/workbench.h"

namespace maquette::test {

/// Renders two scans into the folder "scans", or a short recording, and opens them with their first stage
/// done.
inline void openIcpProject(Workbench& bench, const std::string& kind, const SettingValues& settings = {}) {
    const std::filesystem::path folder = bench.scratch / kind;
    bench.session.submit({.title = "Rendering"}, &bench.window, [=](JobControl& control) {
        if (kind == "scans")
            writeSampleScans(folder, {.scanCount = 2, .width = 200}, control);
        else
            writeSampleRecording(folder, {.frameCount = 6, .width = 160}, control);
        return Reply([] {});
    });
    bench.settle();
    bench.session.open([=] {
        return createProject(recipeFor(folder.string() + ".maquette", findInputs({folder}), settings));
    });
    bench.settle();
    bench.session.run({.targets = {kind == "scans" ? "align" : "track"}});
    bench.settle();
}

}  // namespace maquette::test
