#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/project/anchors.h"

namespace maquette {

using SettingValues = std::map<std::string, std::string>;

/// A file that the project reads and never touches.
struct Input {
    std::string name;            ///< Unique in the project; edits and exports use it.
    std::filesystem::path path;  ///< Absolute here, relative to the project on disk.
    std::string hash;            ///< Of the contents.
    std::uint64_t bytes = 0;     ///< Of its files together.
    std::string stamp;           ///< Changes when one of its files does, and so tells when to hash it again.
    std::string kind =
        "photos";  ///< Of its capture: "photos", "rgbd" for a depth-camera recording, or "scans".
    std::string capture = "photos";  ///< The name of its capture.
    /// Files that go with it, by their role, such as a depth image's "color". The hash covers them.
    std::map<std::string, std::filesystem::path> companions;
    SettingValues facts;  ///< What its place among the files says, such as its "time". The hash covers them.
    /// A short hash of its own file alone. Edits belong to this, not to its name.
    std::string contents;
    std::string formerContents;  ///< Before the file last changed.
};

inline constexpr std::size_t kContentsLength = 16;

/// One undoable change, as it is saved. Code works with the types in core/pipeline/edits; see edit_fields.h.
struct Edit {
    std::string kind;
    std::vector<std::string> photos;
    std::vector<double> numbers;
    SettingValues values;
    SettingValues previous;  ///< For "set": what undoing restores. A key that is absent had its default.
    Anchoring anchoring;
    std::vector<std::string> contents;  ///< Of each of `photos`, when the edit was made.
    std::set<std::string> lapsed;       ///< Those of `photos` that now have others. It is not saved.
};

/// From this step of a stage on, a setting has another value.
struct BranchChange {
    int step = 0;
    std::string key, value;
};

struct Branch {
    std::string name;
    std::string stage;
    std::vector<BranchChange> changes;
};

/// Cameras as they were solved before the photos changed; see core/pipeline/kept_cameras.h.
struct KeptSolve {
    std::string file;     ///< The checksum that names it in `kKeptFolder`.
    std::string basis;    ///< The file of the kept solve that it started from, if any.
    std::string photos;   ///< The hash of the photos that it was solved from,
    std::string terms;    ///< and that of the settings and edits.
    std::string matches;  ///< The key of those photos' matches, which may still be among the results.
    int era = 0;  ///< It counts only while the "solve_anew" edit with this number is the last; 0 for none.
};
inline constexpr const char* kKeptFolder = "kept-cameras";

enum class InputState { Enabled, Disabled, Removed };

/// The recipe of a reconstruction: what project.json holds.
struct Project {
    std::filesystem::path folder;
    std::vector<Input> inputs;
    SettingValues settings;   ///< Those that were set; the others have their defaults.
    std::vector<Edit> edits;  ///< The whole history, with what has been undone at its end.
    std::size_t editsApplied = 0;
    std::vector<Branch> branches;
    std::set<std::string> passingKeys;  ///< The settings that last only until `lapseSettings`.
    SettingValues displaced;            ///< What that restores. A key that is absent had its default.
    bool recovered = false;             ///< project.json was damaged, and this is its spare copy.
    std::vector<KeptSolve>
        keptSolves;  ///< Oldest first. Undoing leaves them, and finds the earlier one again.

    /// Changes settings outside the history.
    void setLasting(const SettingValues& values);
    void setPassing(const SettingValues& values);
    void lapseSettings();

    /// Adds an edit to the history, and drops what could have been redone. Throws the Error `bad_edit` for a
    /// number that is not finite.
    void apply(Edit edit);
    /// These throw the Errors `nothing_to_undo` and `nothing_to_redo`.
    void undo();
    void redo();

    /// Those that are neither undone nor forgotten, oldest first.
    [[nodiscard]] std::vector<const Edit*> editsInForce() const;
    [[nodiscard]] std::vector<const Edit*> editsOf(const std::vector<std::string>& kinds) const;
    /// For many inputs, `InputEdits` is quicker than these two.
    [[nodiscard]] InputState stateOf(const std::string& inputName) const;
    [[nodiscard]] std::string maskOf(const std::string& inputName) const;
    [[nodiscard]] std::filesystem::path maskPath(const std::string& hash) const;
    /// The branch that the stage follows, or null.
    [[nodiscard]] const Branch* branchOf(const std::string& stage) const;
    /// By name or, where that is unambiguous, by file name or path. Throws the Error `unknown_input`.
    [[nodiscard]] const Input& input(const std::string& name) const;
};

/// What a project's edits have made of each input.
class InputEdits {
public:
    explicit InputEdits(const Project& project);

    [[nodiscard]] InputState stateOf(const std::string& name) const { return of(name).state; }
    /// The hash of the photo's mask, or empty.
    [[nodiscard]] const std::string& maskOf(const std::string& name) const { return of(name).mask; }
    /// Whether an edit brought it into the project, and that edit has been undone.
    [[nodiscard]] bool isAddUndone(const std::string& name) const { return of(name).isAddUndone; }
    [[nodiscard]] bool wasAdded(const std::string& name) const { return of(name).wasAdded; }
    [[nodiscard]] bool isNamed(const std::string& name) const { return entries_.contains(name); }

private:
    struct Entry {
        InputState state = InputState::Enabled;
        std::string mask;
        bool wasAdded = false, isAddUndone = false;
    };
    [[nodiscard]] const Entry& of(const std::string& name) const;

    std::map<std::string, Entry> entries_;
};

}  // namespace maquette
