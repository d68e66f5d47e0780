#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace maquette::test {

/// One of the parsers that this project wrote. Both functions get an empty folder for files.
struct Parser {
    std::string name;
    /// May throw an Error, and nothing else.
    std::function<void(const std::string& bytes, const std::filesystem::path& folder)> read;
    /// Valid inputs, for a fuzzer to start from.
    std::function<std::vector<std::string>(const std::filesystem::path& folder)> seeds;
};

[[nodiscard]] const std::vector<Parser>& allParsers();

}  // namespace maquette::test
