#pragma once

#include "core/pipeline/graph/capture_kind.h"

namespace maquette {

/// Stands for the project as a whole, where a capture's index is expected; or for no stage.
inline constexpr int kNone = -1;

/// One thing that a stage has declared, and the stage that it comes from.
struct Link {
    int capture = kNone;
    std::string port;
    int provider = kNone;
    bool isNeeded = false;
    bool opensFiles = false;
};

/// A stage in one project.
struct Node {
    Stage stage;
    int capture = kNone;
    /// The stage's name or, if several captures have it, "STAGE:CAPTURE".
    std::string name;
    /// It is switched off, or nothing needs it because the user has supplied what it leads to.
    bool isSkipped = false;
    SettingValues settings;  ///< The project's, as far as they are meant for its capture.
    std::vector<Link> links;
};

struct Graph {
    std::vector<Capture> captures;
    std::vector<Node> nodes;  ///< In an order in which they can run; those on request come last.

    /// How many nodes a plain run has.
    [[nodiscard]] int plainCount() const;

    /// Finds each stage's name, settings and links, and which are skipped.
    void connect(const Project& project);

    /// The stages before `end` that make the port for that capture or for the project, the last first.
    [[nodiscard]] std::vector<int> makersOf(const std::string& port, int capture, int end) const;
    /// The first stage of that name. Throws the Error `unknown_stage`.
    [[nodiscard]] int indexOf(const std::string& name) const;
    /// The targets and what they need, in order; a plain run for no target. Skipped stages on the way are
    /// included. Throws `unknown_stage`.
    [[nodiscard]] std::vector<int> leadingTo(const std::vector<std::string>& targets) const;
    /// The stage that this one was split from, or `kNone`.
    [[nodiscard]] int originOf(int index) const;
};

/// The project's stages, not yet connected.
[[nodiscard]] Graph stagesOf(const Project& project);
[[nodiscard]] Graph graphOf(const Project& project);

}  // namespace maquette
