#pragma once

#include <QString>
#include <string>

namespace maquette {

/// A sentence or two from resources/explanations.txt: on the phase if it has any, else on the stage.
[[nodiscard]] QString explanationOf(const std::string& stage, const std::string& phase);

}  // namespace maquette
