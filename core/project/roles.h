#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace maquette {

/// What a file is to its capture.
enum class Role {
    Photo,
    Video,
    Scan,
    Mask,
    Reduced,  ///< A smaller copy of a photo, a mask or a video.
    Band,     ///< Another part of the spectrum than the photos beside it.
    Depth,
    Confidence,
    Poses,  ///< Or lenses.
    Positions,
    Control,
    Model,   ///< A mesh, a cloud or a COLMAP model.
    Export,  ///< Maquette wrote it.
    Other
};

/// As scripts spell it.
[[nodiscard]] const char* nameOf(Role role);
/// Those that the user may give a file.
[[nodiscard]] const std::vector<Role>& assignableRoles();

struct FileRole {
    std::string name;  ///< Below the folder that was named.
    std::filesystem::path path;
    Role role = Role::Other;
    bool isUsed = false;
    bool isRuled = false;  ///< The user has given it the role.
    std::string reason;    ///< A sentence, where the role does not say all. Files of one kind share it.
};

/// Files that have one role for one reason.
struct RoleGroup {
    std::vector<const FileRole*> files;

    /// Such as "11 masks".
    [[nodiscard]] std::string title() const;
};
/// Those in use come first.
[[nodiscard]] std::vector<RoleGroup> groupsOf(const std::vector<FileRole>& files);
/// Such as "Found 11 photos and 11 masks. Passed over: 33 reduced copies."
[[nodiscard]] std::string summaryOf(const std::vector<FileRole>& files);

/// The roles that the user has given. They overrule what a file looks like.
struct RoleRules {
    /// A shell's pattern for a file's name or path, or for a folder that holds it. The last that fits counts.
    std::vector<std::pair<std::string, Role>> patterns;
    std::map<std::filesystem::path, Role> files;

    /// From "PATTERN=ROLE" words. Throws the Error `usage`.
    [[nodiscard]] static RoleRules from(const std::vector<std::string>& words);
    [[nodiscard]] std::optional<Role> of(const FileRole& file) const;
    /// Throws the Error `usage` for a pattern that fits none.
    void requireFit(const std::vector<FileRole>& all) const;
};

}  // namespace maquette
