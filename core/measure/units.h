#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace maquette::measure {

/// Metres, from a text such as "300 mm", "0,3", "12in" or "5 ft 6 in". A number alone counts metres.
[[nodiscard]] std::optional<double> parseLength(std::string_view text);

/// A length, an area or a volume (`power` 1 to 3) in a unit that suits it, such as "30.02 ± 0.14 cm", with
/// the digits that its uncertainty warrants. An uncertainty of 0 is left out.
[[nodiscard]] std::string amountText(double value, double uncertainty, int power, bool isInMetres);

/// Those that show two digits of the uncertainty.
[[nodiscard]] int decimalsFor(double uncertainty);

/// A part of that amount, in its unit and with no more decimals than it has.
[[nodiscard]] std::string partText(double part, double value, double uncertainty, int power, bool isInMetres);

}  // namespace maquette::measure
