#include "core/measure/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/text.h"

namespace maquette::measure {
namespace {

/// Its name, after how many of it make one of the model's.
std::pair<double, std::string> unitFor(double value, double uncertainty, int power, bool isInMetres) {
    const double side = std::pow(std::max(std::abs(value), uncertainty), 1.0 / power);
    constexpr double kNearly = 0.999;  // So that a metre which rounding has shortened is not given as 100 cm.
    const bool isSmall = isInMetres && side < kNearly, isTiny = isSmall && side < kNearly / 100;
    const std::string length = isTiny ? "mm" : isSmall ? "cm" : isInMetres ? "m" : "units";
    const int perMetre = isTiny ? 1000 : (isSmall ? 100 : 1);
    return {std::pow(perMetre, power), length + (power == 2 ? "²" : (power == 3 ? "³" : ""))};
}

}  // namespace

std::optional<double> parseLength(std::string_view text) {
    static const std::map<std::string, double, std::less<>> kMetres{
        {"um", 1e-6},   {"µm", 1e-6},     {"mm", 1e-3},       {"cm", 1e-2},    {"dm", 0.1},    {"m", 1},
        {"km", 1e3},    {"in", 0.0254},   {"inch", 0.0254},   {"\"", 0.0254},  {"ft", 0.3048}, {"'", 0.3048},
        {"yd", 0.9144}, {"feet", 0.3048}, {"inches", 0.0254}, {"foot", 0.3048}};
    std::string plain = lowerCase(trimmed(text));
    // "1,200" is a thousand times more in one country than in the next.
    if (const std::size_t comma = plain.find(',');
        comma != std::string::npos && !plain.starts_with('0') &&
        std::min(plain.find_first_not_of("0123456789", comma + 1), plain.size()) == comma + 4)
        return {};
    std::ranges::replace(plain, ',', '.');
    if (const auto metres = parseNumber(plain); metres || plain.empty()) return metres;
    constexpr const char* kDigits = "0123456789.";
    double sum = 0;
    for (std::string_view rest = plain; !rest.empty();) {
        const std::size_t unitAt = std::min(rest.find_first_not_of(kDigits), rest.size());
        const std::size_t end = std::min(rest.find_first_of(kDigits, unitAt), rest.size());
        const auto number = parseNumber(rest.substr(0, unitAt));
        const auto unit = kMetres.find(trimmed(rest.substr(unitAt, end - unitAt)));
        if (!number || unit == kMetres.end()) return {};
        sum += *number * unit->second;
        rest.remove_prefix(end);
    }
    return sum;
}

int decimalsFor(double uncertainty) {
    return uncertainty > 0 ? int(std::clamp(1 - std::floor(std::log10(uncertainty)), 0.0, 12.0)) : 3;
}

std::string amountText(double value, double uncertainty, int power, bool isInMetres) {
    const auto [factor, unit] = unitFor(value, uncertainty, power, isInMetres);
    constexpr double kTwoDigitsMore = 0.01;
    const int decimals =
        decimalsFor(factor * (uncertainty > 0 ? uncertainty : std::abs(value) * kTwoDigitsMore));
    if (uncertainty <= 0) return fmt::format("{:.{}f} {}", value * factor, decimals, unit);
    return fmt::format("{:.{}f} ± {:.{}f} {}", value * factor, decimals, uncertainty * factor, decimals,
                       unit);
}

std::string partText(double part, double value, double uncertainty, int power, bool isInMetres) {
    const auto [factor, unit] = unitFor(value, uncertainty, power, isInMetres);
    const int decimals = decimalsFor(factor * uncertainty);
    const bool isZero = std::abs(part * factor) < 0.5 * std::pow(10.0, -decimals);
    return fmt::format("{:.{}f} {}", isZero ? 0.0 : part * factor, decimals, unit);
}

}  // namespace maquette::measure
