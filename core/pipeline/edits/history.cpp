#include "core/pipeline/edits/history.h"

#include "core/base/text.h"
#include "core/pipeline/edits/action.h"

namespace maquette {

void goToEdit(Project& project, std::size_t count) {
    checkEdit(count <= project.edits.size(), "history",
              "the project has " + counted(project.edits.size(), "edit"),
              "\"maquette status --json\" lists them.");
    while (project.editsApplied > count) project.undo();
    while (project.editsApplied < count) project.redo();
}

EditActions historyActions() {
    const auto goTo = [](Project& project, const Workspace&, const EditWords& words) {
        const double count = words.number(0);
        if (count < 0 || count != std::floor(count))
            refuseWords(words.front(), "this is not a count of edits", "Give a whole number, 0 or more.");
        goToEdit(project, std::size_t(minOf(count, double(project.edits.size() + 1))));
    };
    return {{"undo", "", 0, 0, [](Project& project, const Workspace&, const EditWords&) { project.undo(); }},
            {"redo", "", 0, 0, [](Project& project, const Workspace&, const EditWords&) { project.redo(); }},
            {"history", "COUNT", 1, 1, goTo}};
}

}  // namespace maquette
