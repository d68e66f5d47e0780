#pragma once

#include <filesystem>
#include <string>

#include "core/base/lens.h"

// A calibration as OpenCV's samples save it; docs/capturing.md lists the fields.
namespace maquette {

/// Throws the Error `unreadable`.
[[nodiscard]] Lensd readLensFile(const std::filesystem::path& path);
[[nodiscard]] Lensd parseLensFile(const std::string& text, const std::string& subject);

[[nodiscard]] std::string lensFileOf(const Lensd& lens);

}  // namespace maquette
