#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

// The one rule for outputs: a file that the user has named may be replaced. Any other is replaced or deleted
// only if Maquette wrote it, and it is unchanged since.
namespace maquette {

enum class Overwrite { OwnFiles, Anything };

/// Ends the name of an export's record. The files in such a record are not taken as inputs.
inline constexpr const char* kExportRecordSuffix = ".exported";

/// An output that is several files in a folder. A hidden record beside them has each one's name and hash.
struct Parts {
    std::filesystem::path folder;
    std::string record;  ///< Its file's name.
    /// Shell patterns for all that would be read as a part. A match is replaced, or deleted if it is not
    /// written.
    std::vector<std::string> claims;
    /// Patterns for what must not be there unless an earlier output of this record made it. It is never
    /// deleted.
    std::vector<std::string> reserves;
    std::string named;  ///< The part that the user has named, and which is replaced whoever wrote it.

    /// The files that writing would replace or delete, without the named one.
    [[nodiscard]] std::set<std::filesystem::path> affected() const;
    /// What is in the way: all of those that were not written as parts or have changed since.
    [[nodiscard]] std::vector<std::filesystem::path> foreign() const;
    [[nodiscard]] bool isClaimed(const std::filesystem::path& path) const;
    /// Throws the Error `bad_output` if something is in the way and may not be overwritten.
    void check(Overwrite overwrite) const;
};

/// A COLMAP model in either form, with those of further groups of photos in "part-2" and so on.
[[nodiscard]] Parts colmapParts(const std::filesystem::path& folder);

/// Parts are written into a hidden folder, and take their places once all are there. Failures throw
/// `unwritable`.
class StagedParts {
public:
    /// Checks the parts first.
    StagedParts(Parts parts, Overwrite overwrite);
    StagedParts(const StagedParts&) = delete;
    StagedParts& operator=(const StagedParts&) = delete;
    /// Discards what was not committed.
    ~StagedParts();

    /// Stands for the parts' folder.
    [[nodiscard]] const std::filesystem::path& folder() const { return hidden_; }
    /// Also deletes what is left of the earlier output.
    void commit();

private:
    Parts parts_;
    Overwrite overwrite_;
    std::filesystem::path hidden_;
    bool isNewFolder_ = false;
};

/// The files that an export has written into the folder, and that are unchanged.
[[nodiscard]] std::set<std::filesystem::path> exportedFilesIn(const std::filesystem::path& folder);

[[noreturn]] void refuseOutput(const std::filesystem::path& path, std::string cause, std::string remedy);

/// With every link followed, as far as the path exists.
[[nodiscard]] std::filesystem::path resolved(const std::filesystem::path& path);
[[nodiscard]] bool isWithin(const std::filesystem::path& path, const std::filesystem::path& folder);

}  // namespace maquette
