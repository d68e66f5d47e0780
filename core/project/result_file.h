#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// A result on disk: one header line ("maquette-result CHECKSUM LENGTH"), then the contents.
namespace maquette {

struct ResultFile {
    std::string checksum;
    std::string bytes;  ///< The whole file.
    [[nodiscard]] std::string_view contents() const;
};

void writeResultFile(const std::filesystem::path& path, const std::string& checksum,
                     const std::vector<std::string_view>& contents);
/// Nothing if the file is missing, or its contents do not have its checksum.
[[nodiscard]] std::optional<ResultFile> readResultFile(const std::filesystem::path& path);
/// The checksum that the header claims; empty if the file is missing or has the wrong length.
[[nodiscard]] std::string peekResultFile(const std::filesystem::path& path);

}  // namespace maquette
