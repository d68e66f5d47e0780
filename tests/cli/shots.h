#pragma once

#include "core/synthetic/render.h"
#include "tests/cli/program.h"
#include "tests/support/scratch.h"

// Small renderings of the sample, from which tests make captures as people bring them.
namespace maquette::test {

inline constexpr int kShotWidth = 320, kShotHeight = 240;

/// Twelve degrees apart, around the sample.
[[nodiscard]] synthetic::Camera shotCamera(int index);
/// Rendered once.
[[nodiscard]] const Image<Rgba8>& shot(int index);
[[nodiscard]] Image<Rgba8> photoOfSample(const synthetic::Camera& camera);
/// Writes 0.jpg, 1.jpg and so on.
void writeShots(const std::filesystem::path& folder, int count);

/// The program, run in a scratch folder.
struct Desk : Scratch {
    /// The arguments are parted by spaces.
    [[nodiscard]] Outcome run(const QString& line) const { return runJson(*this / "", line.split(' ')); }
    /// Ends the test unless the command succeeds.
    Outcome must(const QString& line) const;
    void copy(const char* from, const char* to) const {
        std::filesystem::copy(*this / from, *this / to, std::filesystem::copy_options::recursive);
    }
};

/// The messages of the warnings with this code, one on each line.
[[nodiscard]] QString warningsOf(const Outcome& outcome, const QString& code);
[[nodiscard]] QStringList unusedInputs(const Outcome& outcome);

/// The largest distance of the exported cameras from the true ones after a similarity fit, in metres. The
/// last digit of a photo's name is the index of its shot.
[[nodiscard]] double worstCameraErrorM(const std::filesystem::path& model);

}  // namespace maquette::test
