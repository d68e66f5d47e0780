#pragma once

#include <string>
#include <vector>

namespace maquette {

/// One test of a result against evidence that did not make it. A test that the evidence does not allow gives
/// none.
struct Finding {
    std::string name;  ///< Stable, in snake_case. One that fails is also a warning of this code.
    bool passed = true;
    std::string message;      ///< What was measured, and if it failed, what would help.
    std::vector<int> photos;  ///< Those at fault, as the solver numbers them.
};

}  // namespace maquette
