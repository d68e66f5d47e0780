#pragma once

#include <filesystem>

namespace maquette::test {

/// A path below the root of the checkout that the tests were built from.
[[nodiscard]] std::filesystem::path sourcePath(const std::filesystem::path& relative);

}  // namespace maquette::test
