#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/base/lens.h"
#include "core/base/rigid.h"

namespace maquette {

/// What a phone saved at one moment. Any part may be missing.
struct PhoneFrame {
    std::string time;  ///< In seconds, or else the frame's number.
    std::filesystem::path depth, confidence, photo;
    int videoFrame = -1;
    std::optional<Rigid3d> worldFromCamera;  ///< In our axes: metres, and z against gravity.
    /// That of the photo, which sees just what the depth image sees. Its size is 0 if the export does not
    /// say, and its focal lengths are 0 if it gives no lens.
    Pinhole camera{0, 0};
};

struct PhoneExport {
    std::string layout;              ///< "stray-scanner", "record3d", "3d-scanner-app" or "polycam".
    std::vector<PhoneFrame> frames;  ///< In the order of time.
    std::vector<std::filesystem::path> records;  ///< The files that poses and lenses were read from.
    std::filesystem::path video;
};

/// Nothing if the folder is not laid out as one of those apps do it. It opens no image. Throws the Errors
/// `unreadable`, `bad_intrinsics` and `bad_export`.
[[nodiscard]] std::optional<PhoneExport> readPhoneExport(const std::filesystem::path& folder);

}  // namespace maquette
