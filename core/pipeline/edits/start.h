#pragma once

#include "core/pipeline/edits/action.h"

namespace maquette {

/// A rough pose of one scan on another, between their files' coordinates. It replaces the search for that
/// pair.
struct ScanStart {
    static constexpr const char* kKind = "start";
    std::string source, target;
    Rigid3d targetFromSource;

    void fields(EditFields& field) { field(source, target, targetFromSource); }
};

[[nodiscard]] Edit startEdit(const Project& project, const std::string& source, const std::string& target,
                             const Rigid3d& targetFromSource);

}  // namespace maquette
