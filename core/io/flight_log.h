#pragma once

#include <string_view>
#include <vector>

#include "core/base/photo_info.h"

namespace maquette {

/// The positions that a drone writes as a video's subtitles, in the SRT format.
class FlightLog {
public:
    /// Four hours at 60 entries a second have fewer bytes.
    static constexpr std::size_t kMostBytes = 256 << 20;

    /// Subtitles without a position are passed over.
    explicit FlightLog(std::string_view text);

    [[nodiscard]] bool empty() const { return entries_.empty(); }
    /// Seconds into the video. Nothing where the log has a gap.
    [[nodiscard]] std::optional<GpsPosition> positionAt(double timeS) const;

private:
    struct Entry {
        double fromS = 0, toS = 0;
        GpsPosition position;
    };
    std::vector<Entry> entries_;
};

}  // namespace maquette
