#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace maquette {

/// A folder whose entries appear only once all are written: they are made in a hidden folder, and renamed.
/// Failures throw the Error `unwritable`.
class StagedFolder {
public:
    explicit StagedFolder(const std::filesystem::path& target);
    StagedFolder(const StagedFolder&) = delete;
    StagedFolder& operator=(const StagedFolder&) = delete;
    /// Discards what was not committed, and what was replaced.
    ~StagedFolder();

    /// Where to write.
    [[nodiscard]] std::filesystem::path path() const { return hidden_ / "new"; }
    /// In a target that exists, these entries are replaced, in order, or removed if they were not written.
    /// Its other entries stay.
    void commit(const std::vector<std::string>& entries);

private:
    void check(const std::error_code& error) const;

    std::filesystem::path target_, hidden_;
};

}  // namespace maquette
