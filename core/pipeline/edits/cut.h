#pragma once

#include "core/pipeline/edits/action.h"

namespace maquette {

/// Two photos that only look alike. The cameras are solved without their matches.
struct Cut {
    static constexpr const char* kKind = "cut";

    std::string first, second;

    void fields(EditFields& field) { field(first, second); }
};

/// In either order.
[[nodiscard]] bool isCut(const std::vector<Cut>& cuts, const std::string& first, const std::string& second);

[[nodiscard]] Edit cutEdit(const Project& project, const std::string& first, const std::string& second);
/// Forgets the cut, so that the results from before it are fresh again.
[[nodiscard]] Edit uncutEdit(const Project& project, const std::string& first, const std::string& second);

}  // namespace maquette
