#pragma once

#include <cmath>
#include <string>

namespace maquette {

/// Whether a unit is the international foot or the US survey foot.
[[nodiscard]] inline bool isUsualFoot(double unitM) {
    constexpr double kFootM = 0.3048, kSlackM = 1e-4;
    return std::abs(unitM - kFootM) < kSlackM;
}

/// A coordinate system, as files and people want it named.
struct MapSystem {
    std::string name;   ///< Such as "EPSG:2263+6360"; where it has no code, its title or its definition.
    std::string title;  ///< Such as "NAD83 / New York Long Island (ftUS)".
    std::string wkt;    ///< Version 1 wherever that can hold it. Empty if there is no system.
    int epsg = 0, verticalEpsg = 0;                    ///< Of the level part and of the heights; 0 for none.
    double unitM = 1;                                  ///< Of x and y.
    double heightUnitM = 1;                            ///< Negative for depths.
    std::string unit = "metre", heightUnit = "metre";  ///< As PROJ names them, such as "US survey foot".
    std::string heightsFrom;                           ///< Completes "Heights are measured from".

    /// Its name, and its units unless they are metres.
    [[nodiscard]] std::string withUnits() const {
        if (unitM == heightUnitM) return unitM == 1 ? name : name + " (unit: " + unit + ')';
        return name + " (unit: " + unit + "; of heights: " + heightUnit + ')';
    }
};

}  // namespace maquette
