#pragma once

#include <QString>
#include <string>

namespace maquette {

/// A sentence or two from resources/explanations.txt: on the phase if it has any, else on the stage. A line
/// that starts with "KIND/" is for that kind of capture alone.
[[nodiscard]] QString explanationOf(const std::string& stageName, const std::string& phase,
                                    const std::string& projectKind = "");

}  // namespace maquette
