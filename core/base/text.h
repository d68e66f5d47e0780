#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace maquette {

[[nodiscard]] std::string_view trimmed(std::string_view text);
/// Lowers ASCII letters only.
[[nodiscard]] std::string lowerCase(std::string_view text);
[[nodiscard]] std::string joined(const std::vector<std::string>& words, std::string_view separator);
/// The whole text as a finite number, whatever the locale.
[[nodiscard]] std::optional<double> parseNumber(std::string_view text);
/// Finite numbers between commas.
[[nodiscard]] std::optional<std::vector<double>> parseNumbers(std::string_view text);
/// "1 photo", "2 photos".
[[nodiscard]] std::string counted(std::size_t count, std::string_view noun);

}  // namespace maquette
