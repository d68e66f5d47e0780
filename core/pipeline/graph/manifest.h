#pragma once

#include "core/base/error.h"
#include "core/project/archive.h"

namespace maquette {

/// What a finished stage leaves in the store, under its key. It names photos, never their places.
struct Manifest {
    struct File {
        std::string name, checksum;
    };
    struct Output {
        std::string port;
        int format = 1;
        std::vector<std::string> photos;  ///< Its roster.
        std::vector<File> files;          ///< One, or one for each photo.
        std::string digest;               ///< Of all the above but the files' names.
    };
    struct Source {
        std::string stage, port, digest;
    };
    /// A `Finding`.
    struct Test {
        std::string name;
        bool passed = true;
        std::string message;
        std::vector<std::string> photos;
    };

    std::string key;  ///< Empty if a later release wrote it in a form that this one cannot read.
    std::vector<Output> outputs;
    std::vector<File> spares;  ///< Kept for the next run; no later stage sees them.
    std::vector<Source> madeFrom;
    std::string digest;  ///< Of the outputs.

    std::vector<std::string> photos;     ///< The roster of its steps.
    std::vector<std::string> unreached;  ///< Inputs that it went without. It is void once one is back.
    int stepCount = 0;
    std::string backend;
    double seconds = 0;
    std::vector<Warning> warnings;
    std::vector<Test> audit;
    std::vector<std::pair<std::string, std::string>> leftOut;  ///< Photos, and why.
    std::vector<std::pair<std::string, double>> figures;       ///< Such as the number of points.

    /// Null if the stage did not make it.
    [[nodiscard]] const Output* find(const std::string& port) const;
    [[nodiscard]] std::vector<File> allFiles() const;
    /// Works out the digests.
    void seal();
};
void transfer(Archive& archive, Manifest& manifest);

/// Says that a stage is being computed, or why it failed.
struct Attempt {
    std::string process;
    std::string errorCode, errorMessage;
};
void transfer(Archive& archive, Attempt& attempt);

// What follows a stage's key in the names of its files.
inline constexpr const char* kManifestSuffix = ".stage";
inline constexpr const char* kAttemptSuffix = ".attempt";
inline constexpr const char* kStepsSuffix = ".steps";
/// Follows the hash of a stage's recipe. The file holds the key of the result that last answered it.
inline constexpr const char* kAnswerSuffix = ".answer";

}  // namespace maquette
