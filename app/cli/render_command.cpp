#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "app/cli/command.h"
#include "app/cli/status.h"
#include "core/io/image_file.h"
#include "core/io/output_format.h"
#include "core/pipeline/exports/targets.h"
#include "core/pipeline/render.h"
#include "core/project/project_file.h"

namespace maquette::cli {
namespace {

void render(const Arguments& arguments, Console& console) {
    constexpr int kMostViews = 1000;
    const std::filesystem::path path = arguments.one(kOutput);
    requireExtension(path, {".png"}, "a picture cannot be written in this format");
    RenderRequest request{arguments.one("--photo"), arguments.integer("--view", 0, 0, kMostViews)};
    if (arguments.has("--what"))
        request.what = arguments.one("--what") == "mesh" ? Rendered::Mesh : Rendered::Splats;
    const OpenProject open(loadProject(arguments.one("PROJECT")));
    checkFileTargets(open.workspace().project(), {path});

    const Rendering result = renderPhoto(open.workspace(), request);
    writePng(path, result.image);
    const char* const what = result.what == Rendered::Mesh ? "mesh" : "splats";
    console.result({{"photo", result.photo},
                    {"what", what},
                    {"width", result.image.width},
                    {"height", result.image.height},
                    {"views", result.viewCount}},
                   fmt::format("Wrote {}: the {} from {}.", path.string(), what, result.photo));
}

}  // namespace

Command renderCommand() {
    return {"render",
            "Draws the splats or the mesh from where a photo was taken, as --dataset frames it",
            {projectParameter(),
             {.name = "--photo", .help = "The photo's name", .required = true, .valueName = "NAME"},
             {.name = "--what",
              .help = "What to draw; by default the splats if there are any",
              .choices = {"mesh", "splats"}},
             {.name = "--view", .help = "Which of a wide photo's views, from 0", .valueName = "N"},
             {.name = kOutput, .help = "The PNG file to write", .required = true, .valueName = "FILE"}},
            render};
}

}  // namespace maquette::cli
