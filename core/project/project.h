#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/base/rigid.h"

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
};

/// Where a photo stood in the frame of an edit's numbers, so that a later solve can find that frame again.
struct Anchor {
    std::string photo;
    Rigid3d cameraFromFrame;
};

/// One undoable change, as it is saved. Code works with the types in core/pipeline/edits; see edit_fields.h.
struct Edit {
    std::string kind;
    std::vector<std::string> photos;
    std::vector<double> numbers;
    SettingValues values;
    SettingValues previous;  ///< For "set": what undoing restores. A key that is absent had its default.
    std::vector<Anchor> anchors;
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

enum class InputState { Enabled, Disabled, Removed };

/// The recipe of a reconstruction: what project.json holds.
struct Project {
    std::filesystem::path folder;
    std::vector<Input> inputs;
    SettingValues settings;   ///< Those that were set; the others have their defaults.
    std::vector<Edit> edits;  ///< The whole history, with what has been undone at its end.
    std::size_t editsApplied = 0;
    std::vector<Branch> branches;
    bool recovered = false;  ///< project.json was damaged, and this is its spare copy.

    /// Adds an edit to the history, and drops what could have been redone.
    void apply(Edit edit);
    /// These throw the Errors `nothing_to_undo` and `nothing_to_redo`.
    void undo();
    void redo();

    /// The edits in force that are of one of the kinds, oldest first.
    [[nodiscard]] std::vector<const Edit*> editsOf(const std::vector<std::string>& kinds) const;
    [[nodiscard]] InputState stateOf(const std::string& inputName) const;
    /// The hash of the photo's mask, or empty.
    [[nodiscard]] std::string maskOf(const std::string& inputName) const;
    [[nodiscard]] std::filesystem::path maskPath(const std::string& hash) const;
    /// The branch that the stage follows, or null.
    [[nodiscard]] const Branch* branchOf(const std::string& stage) const;
    /// By name or, where that is unambiguous, by file name or path. Throws the Error `unknown_input`.
    [[nodiscard]] const Input& input(const std::string& name) const;
};

}  // namespace maquette
