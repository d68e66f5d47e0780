#include "core/io/flight_log.h"

#include <algorithm>
#include <cstdio>

#include "core/base/text.h"
#include "core/io/exif.h"

namespace maquette {
namespace {

constexpr std::string_view kArrow = "-->";
constexpr std::size_t kLongestSubtitle = 2048;
/// Subtitles have their times in whole milliseconds, and may end a frame before the next starts.
constexpr double kSlackS = 0.1;

std::optional<double> secondsIn(std::string_view clock) {
    unsigned hours = 0, minutes = 0, seconds = 0, milliseconds = 0;
    if (std::sscanf(std::string(clock.substr(0, 32)).c_str(), "%3u:%2u:%2u%*1[,.]%3u", &hours, &minutes,
                    &seconds, &milliseconds) < 3)
        return {};
    return 3600.0 * hours + 60.0 * minutes + seconds + milliseconds / 1000.0;
}

/// Removes a number, and the punctuation before it.
std::optional<double> takeNumber(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t:=(,+"), text.size()));
    const std::string_view digits = text.substr(0, text.find_first_not_of("-.0123456789"));
    text.remove_prefix(digits.size());
    return parseNumber(digits);
}

/// What follows the first of these labels that is there.
std::string_view after(std::string_view text, std::initializer_list<std::string_view> labels) {
    for (const std::string_view label : labels)
        if (const std::size_t at = text.find(label); at != std::string_view::npos)
            return text.substr(at + label.size());
    return {};
}

std::optional<double> numberAfter(std::string_view text, std::initializer_list<std::string_view> labels) {
    text = after(text, labels);
    return takeNumber(text);
}

std::optional<GpsPosition> positionIn(const std::string& text) {
    auto latitude = numberAfter(text, {"latitude"}),
         longitude = numberAfter(text, {"longitude", "longtitude"});
    auto height = numberAfter(text, {"abs_alt", "altitude", "rel_alt", "barometer", ", h "});
    if (std::string_view triple = after(text, {"gps(", "gps (", "rtk(", "rtk ("}); !latitude) {
        // Most give longitude, latitude and the number of satellites. Those that end in a height start with
        // the latitude.
        longitude = takeNumber(triple);
        latitude = takeNumber(triple);
        if (const auto third = takeNumber(triple); third && triple.starts_with('m')) {
            std::swap(latitude, longitude);
            if (!height) height = third;
        }
    }
    if (!latitude || !longitude || !isOnGlobe(*latitude, *longitude) || (*latitude == 0 && *longitude == 0))
        return {};
    return GpsPosition{*latitude, *longitude,
                       height && std::abs(*height) < kHighestM ? height : std::nullopt};
}

}  // namespace

FlightLog::FlightLog(std::string_view text) {
    constexpr std::size_t kLongestClock = 16;
    for (std::size_t arrow = text.find(kArrow), next = 0; arrow < text.size(); arrow = next) {
        next = text.find(kArrow, arrow + kArrow.size());
        const std::string_view before =
            trimmed(text.substr(arrow - minOf(arrow, kLongestClock), minOf(arrow, kLongestClock)));
        const std::string subtitle = lowerCase(text.substr(arrow, minOf(next - arrow, kLongestSubtitle)));
        const auto from = secondsIn(before.substr(before.find_last_of("\r\n") + 1));
        const auto to = secondsIn(std::string_view(subtitle).substr(kArrow.size()));
        if (const auto position = positionIn(subtitle); position && from && to)
            entries_.push_back({*from, *to, *position});
    }
    std::ranges::stable_sort(entries_, {}, &Entry::fromS);
}

std::optional<GpsPosition> FlightLog::positionAt(double timeS) const {
    if (empty()) return {};
    const auto next = std::ranges::upper_bound(entries_, timeS, {}, &Entry::fromS);
    if (next != entries_.end() && (next == entries_.begin() || next->fromS > (next - 1)->toS + kSlackS) &&
        next->fromS - timeS <= kSlackS)
        return next->position;
    if (next == entries_.begin() || timeS > (next - 1)->toS + kSlackS) return {};
    const Entry& last = *(next - 1);
    if (next == entries_.end() || next->fromS > last.toS + kSlackS) return last.position;
    const double share = (timeS - last.fromS) / (next->fromS - last.fromS);
    GpsPosition position = last.position;
    position.latitudeDeg += share * (next->position.latitudeDeg - position.latitudeDeg);
    position.longitudeDeg =
        std::remainder(position.longitudeDeg +
                           share * std::remainder(next->position.longitudeDeg - position.longitudeDeg, 360),
                       360);
    if (position.altitudeM && next->position.altitudeM)
        *position.altitudeM += share * (*next->position.altitudeM - *position.altitudeM);
    return position;
}

}  // namespace maquette
