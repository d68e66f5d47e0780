#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace maquette {

/// What one unit of a file stands for.
struct LengthUnit {
    const char* symbol = "m";
    const char* plural = "metres";
    double metres = 1;
};

inline constexpr LengthUnit kMillimetre{"mm", "millimetres", 0.001};
inline constexpr std::array<LengthUnit, 4> kLengthUnits{
    {{}, {"cm", "centimetres", 0.01}, kMillimetre, {"in", "inches", 0.0254}}};

[[nodiscard]] inline std::optional<LengthUnit> lengthUnitNamed(const std::string& symbol) {
    for (const LengthUnit& unit : kLengthUnits)
        if (symbol == unit.symbol) return unit;
    return {};
}

[[nodiscard]] inline std::vector<std::string> lengthUnitSymbols() {
    std::vector<std::string> symbols;
    for (const LengthUnit& unit : kLengthUnits) symbols.emplace_back(unit.symbol);
    return symbols;
}

}  // namespace maquette
