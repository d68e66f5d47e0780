#pragma once

#include <filesystem>
#include <optional>
#include <string>

// Every text that a user supplies comes in through here.
namespace maquette {

/// UTF-8 without a byte-order mark. Bytes that start with no mark are returned as they are. Throws the Error
/// `unreadable`, about `subject`, for broken UTF-16.
[[nodiscard]] std::string decodeText(std::string bytes, const std::string& subject);

/// `decodeText` of the file, or of at most its first `limit` bytes.
[[nodiscard]] std::string readText(const std::filesystem::path& path, std::size_t limit = std::string::npos);

/// UTF-8 with ASCII in place of the digits, signs and blanks that input methods and word processors put for
/// them; nothing if it has none of those.
[[nodiscard]] std::optional<std::string> withPlainSigns(std::string_view text);

}  // namespace maquette
