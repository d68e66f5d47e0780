#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "app/cli/command.h"
#include "app/cli/console.h"
#include "core/base/listing.h"
#include "core/base/text.h"
#include "core/project/copy.h"

namespace maquette::cli {
namespace {

void copyProject(const Arguments& arguments, Console& console) {
    const CopyOptions options{.withInputs = arguments.has("--pack"),
                              .withResults = !arguments.has("--no-results")};
    Copied copied;
    console.runJob([&](JobControl& control) {
        copied = saveCopy(arguments.one("PROJECT"), arguments.one("COPY"), options, [&](float share) {
            control.report("copy", share);
            control.checkpoint();
        });
    });
    console.say(fmt::format("Saved {}: {} in {}.", copied.folder.string(),
                            describeBytes(double(copied.bytes)), counted(copied.files, "file")));
    console.result({{"project", copied.folder.string()}, {"files", copied.files}, {"bytes", copied.bytes}});
}

}  // namespace

Command copyCommand() {
    using Count = Parameter::Count;
    return {
        "copy",
        "Saves a copy of a project, or packs it with its inputs",
        {projectParameter(),
         {.name = "COPY", .help = "The new project's folder", .required = true},
         {.name = "--pack",
          .help = "Puts the inputs into the copy, so that it can be sent",
          .count = Count::Flag},
         {.name = "--no-results", .help = "Leaves out what a run can compute again", .count = Count::Flag}},
        copyProject};
}

}  // namespace maquette::cli
