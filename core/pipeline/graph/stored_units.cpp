#include "core/pipeline/graph/stored_units.h"

#include "core/project/soundness.h"

namespace maquette {

StoredUnits::StoredUnits(const Workspace& workspace, const StageStatus& stage, const PortName& port)
    : store_(&workspace.store()), output_(stage.manifest, stage.manifest->find(port.name)) {
    requireSound(output_ != nullptr);
}

const std::string& StoredUnits::nameOf(std::size_t unit) const {
    requireSound(unit < output_->files.size());
    return output_->files[unit].name;
}

void StoredUnits::refuseDamaged(std::size_t unit) const {
    throw Error({.code = "damaged_result",
                 .subject = nameOf(unit),
                 .cause = "this result is damaged or gone",
                 .remedy = "Run the project to compute it again.",
                 .fault = Fault::Job});
}

}  // namespace maquette
