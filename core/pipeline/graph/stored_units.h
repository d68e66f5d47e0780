#pragma once

#include "core/pipeline/workspace.h"

namespace maquette {

/// A result of many files, such as the blocks of a map. Each is read anew and not kept, on any thread.
class StoredUnits {
public:
    /// Requires that the stage is done. The workspace's store must outlive it.
    StoredUnits(const Workspace& workspace, const StageStatus& stage, const PortName& port);

    /// Throws `damaged_result`.
    template <class T>
    [[nodiscard]] std::shared_ptr<const T> read(std::size_t unit) const {
        auto value = store_->get<T>(nameOf(unit), ResultStore::Retain::Forget, output_->format);
        if (!value) refuseDamaged(unit);
        return value;
    }

private:
    [[nodiscard]] const std::string& nameOf(std::size_t unit) const;
    [[noreturn]] void refuseDamaged(std::size_t unit) const;

    ResultStore* store_;
    std::shared_ptr<const Manifest::Output> output_;
};

}  // namespace maquette
