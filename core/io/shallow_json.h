#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace maquette {

/// Leaves out what is nested deeper than any camera's record, since values are copied by recursion. Damaged
/// text gives a value that is discarded.
[[nodiscard]] inline nlohmann::json parseShallowJson(const std::string& text, int deepest = 7) {
    const auto isKept = [deepest](int depth, nlohmann::json::parse_event_t, nlohmann::json&) {
        return depth <= deepest;
    };
    return nlohmann::json::parse(text, isKept, false);
}

}  // namespace maquette
