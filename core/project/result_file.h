#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/io/file.h"
#include "core/project/archive.h"

// A result on disk: one header line ("maquette-packed CHECKSUM LENGTH"), then a hash of the checksum and of
// all that follows, then the frames of core/project/packing.h. The checksum is that of the contents before
// packing, so the next stage need not wait for it. Projects of formats 1 and 2 also hold files that begin
// "maquette-result": their contents follow as they are, and the checksum is their hash.
namespace maquette {

struct ResultFile {
    std::string checksum, contents;
};

/// These two require that no queued work writes what `encode` archives.
[[nodiscard]] std::string resultChecksum(const Archive::Encode& encode);
void writeResultFile(const std::filesystem::path& path, const std::string& checksum,
                     const Archive::Encode& encode, Lifetime lifetime = Lifetime::Lasting);

/// Nothing if the file is missing or damaged.
[[nodiscard]] std::optional<ResultFile> readResultFile(const std::filesystem::path& path);
/// The checksum, without unpacking; empty if the file is missing or damaged.
[[nodiscard]] std::string verifyResultFile(const std::filesystem::path& path);
/// The checksum that the header claims; empty if the file is missing or has the wrong length.
[[nodiscard]] std::string peekResultFile(const std::filesystem::path& path);

}  // namespace maquette
