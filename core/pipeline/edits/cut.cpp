#include "core/pipeline/edits/cut.h"

namespace maquette {

bool isCut(const std::vector<Cut>& cuts, const std::string& first, const std::string& second) {
    return std::ranges::any_of(cuts, [&](const Cut& cut) {
        return std::minmax(cut.first, cut.second) == std::minmax(first, second);
    });
}

Edit cutEdit(const Project& project, const std::string& first, const std::string& second) {
    const Input &a = project.input(first), &b = project.input(second);
    checkEdit(&a != &b && a.kind == "photos" && a.capture == b.capture, first + " and " + second,
              "these are not two photos of one capture", "Name the two ends of a link.");
    checkEdit(!isCut(editsOf<Cut>(project), a.name, b.name), first + " and " + second,
              "their link is cut already", "Use uncut to restore it.");
    return savedForm(Cut{a.name, b.name});
}

Edit uncutEdit(const Project& project, const std::string& first, const std::string& second) {
    const std::string &a = project.input(first).name, &b = project.input(second).name;
    Edit forget{.kind = "forget", .values = {{Cut::kKind, a + ',' + b}}};
    for (const Edit* edit : savedEdits<Cut>(project))
        if (isCut({editAs<Cut>(*edit).value()}, a, b))
            forget.numbers.push_back(double(edit - project.edits.data()));
    checkEdit(!forget.numbers.empty(), first + " and " + second, "their link is not cut",
              "Name the photos of an earlier cut.");
    return forget;
}

EditActions cutActions() {
    return {{"cut", "NAME NAME", 2, 2,
             [](Project& project, const Workspace&, const EditWords& words) {
                 project.apply(cutEdit(project, words[0], words[1]));
             }},
            {"uncut", "NAME NAME", 2, 2, [](Project& project, const Workspace&, const EditWords& words) {
                 project.apply(uncutEdit(project, words[0], words[1]));
             }}};
}

}  // namespace maquette
