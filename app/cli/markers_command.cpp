#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "app/cli/command.h"
#include "app/cli/console.h"
#include "core/io/file.h"
#include "core/markers/sheet.h"

namespace maquette::cli {
namespace {

void writeSheet(const Arguments& arguments, Console& console) {
    const std::filesystem::path path = arguments.one(kOutput);
    if (extensionOf(path) != ".svg")
        throw Error({.code = "bad_output",
                     .subject = path.string(),
                     .cause = "the sheet is not written in this format",
                     .remedy = "End the name in .svg."});
    const std::string paper = arguments.one("--paper", "a4");
    writeFile(path, markerSheetSvg(paper == "a4" ? SheetPaper::A4 : SheetPaper::Letter));
    console.result({{"file", path.string()}, {"paper", paper}, {"tag_size_m", kSheetTagSizeM}},
                   fmt::format("Wrote {}. Print it at 100 %, and check its ruler.", path.string()));
}

}  // namespace

Command markersCommand() {
    return {"markers",
            "Writes a sheet of markers to print, which gives photos their scale, ground and origin",
            {{.name = kOutput, .help = "The sheet, as SVG", .required = true, .valueName = "FILE"},
             {.name = "--paper", .help = "The size of the page; a4 by default", .choices = {"a4", "letter"}}},
            writeSheet};
}

}  // namespace maquette::cli
