#include "core/pipeline/edits/erase.h"

namespace maquette {

Edit eraseEdit(const SeenFrame& frame, EraseTarget target, const Lasso& lasso) {
    checkEdit(lasso.outline.size() >= 3, "erase", "the outline has fewer than three corners",
              "Enclose an area.");
    const Erasure erasure{{lasso.linear, lasso.offset + lasso.linear * frame.origin, lasso.outline},
                          frame.required("erase")};
    return target == EraseTarget::Points ? savedForm(ErasePoints{erasure}) : savedForm(EraseFaces{erasure});
}

EditActions eraseActions() {
    const auto erase = [](Project& project, const Workspace& workspace, const EditWords& words) {
        if (words[0] != "points" && words[0] != "faces")
            refuseWords(words[0], "this cannot be erased", "Give points or faces.");
        const auto [linear, offset] = words.matrix(1, 3);
        Lasso lasso{linear, offset};
        const std::vector<double> outline = words.numbers(2, 0);
        for (std::size_t i = 0; i < outline.size(); i += 2)
            lasso.outline.push_back({outline[i], outline[i + 1]});
        project.apply(eraseEdit(frameOfExports(workspace),
                                words[0] == "points" ? EraseTarget::Points : EraseTarget::Faces, lasso));
    };
    return {{"erase", "points|faces P11,...,P34 X,Y,X,Y,X,Y...", 3, 3, erase}};
}

}  // namespace maquette
