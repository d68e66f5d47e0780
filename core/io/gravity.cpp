#include "core/io/gravity.h"

#include <bit>
#include <cstdint>

namespace maquette {
namespace {

/// A maker's note that is laid out as a TIFF directory, whose offsets count from the note's start.
struct Note {
    std::string_view bytes;
    std::size_t directory = 0;
    bool isBigEndian = false;

    /// 0 beyond the end.
    [[nodiscard]] std::uint32_t whole(std::size_t at, std::size_t length) const {
        std::uint32_t value = 0;
        for (std::size_t i = 0; i < length && at + length <= bytes.size(); ++i)
            value = value << 8 | std::uint8_t(bytes[at + (isBigEndian ? i : length - 1 - i)]);
        return value;
    }

    /// The entry's value if it fits four bytes, and else its offset.
    [[nodiscard]] std::optional<std::uint32_t> field(unsigned tag, unsigned format, unsigned count) const {
        constexpr std::size_t kEntryBytes = 12;
        for (std::size_t i = 0, at = directory + 2; i < whole(directory, 2) && at < bytes.size();
             ++i, at += kEntryBytes)
            if (whole(at, 2) == tag && whole(at + 2, 2) == format && whole(at + 4, 4) == count)
                return whole(at + 8, 4);
        return {};
    }
};

std::optional<Vec3d> downOfDrone(const Note& note, const PhotoInfo& info) {
    constexpr unsigned kFloat = 11, kPitchTag = 9, kYawTag = 10, kRollTag = 11;
    const auto angle = [&](unsigned tag) {
        return double(std::bit_cast<float>(note.field(tag, kFloat, 1).value_or(0)));
    };
    return downOfGimbal(angle(kPitchTag), angle(kRollTag), angle(kYawTag), info);
}

/// The phone's x points to its right, y to its top and z out of its screen. The sensors on its back lie on
/// their side.
std::optional<Vec3d> downOfPhone(const Note& note, const PhotoInfo& info) {
    constexpr unsigned kAccelerationTag = 8, kSignedFraction = 10;
    // A reading that is further than this from 1 g was taken in a swing.
    constexpr double kMostShake = 0.1;
    // The share of gravity along the picture's upright, from which the phone is sure how it is held.
    constexpr double kClearlyHeld = 0.3;
    const std::optional<std::uint32_t> offset = note.field(kAccelerationTag, kSignedFraction, 3);
    if (!offset || info.serials.find("front") != std::string::npos) return {};
    Vec3d inPhone;
    for (int axis = 0; axis < 3; ++axis) {
        const std::size_t at = std::size_t{*offset} + std::size_t(8 * axis);
        inPhone[axis] = double(std::int32_t(note.whole(at, 4))) / std::int32_t(note.whole(at + 4, 4));
    }
    if (!(std::abs(norm(inPhone) - 1) < kMostShake)) return {};
    const Vec3d down = -normalized(Vec3d{inPhone.y, inPhone.x, inPhone.z});
    const bool isWide = info.width >= info.height;
    if (info.orientation != 1) {
        const bool isPlainTurn = info.orientation == 3 || info.orientation == 6 || info.orientation == 8;
        return isWide && isPlainTurn ? std::optional(down) : std::nullopt;
    }
    // An editor may have turned the pixels upright. The shape leaves two turns, of which gravity picks one.
    const Vec3d turned = isWide ? down : Vec3d{-down.y, down.x, down.z};
    if (std::abs(turned.y) < kClearlyHeld) return isWide ? std::optional(down) : std::nullopt;
    return turned.y > 0 ? turned : Vec3d{-turned.x, -turned.y, turned.z};
}

}  // namespace

Vec3d downAt(double pitchDeg, double rollDeg) {
    const double pitch = pitchDeg / 180 * kPi, roll = rollDeg / 180 * kPi;
    return {std::sin(roll) * std::cos(pitch), std::cos(roll) * std::cos(pitch), -std::sin(pitch)};
}

std::optional<Vec3d> downOfGimbal(double pitchDeg, double rollDeg, double yawDeg, const PhotoInfo& info) {
    const bool areAngles = std::abs(pitchDeg) <= 180 && std::abs(rollDeg) <= 360;
    if (!areAngles || (pitchDeg == 0 && rollDeg == 0 && yawDeg == 0) || info.width < info.height) return {};
    return downAt(pitchDeg, rollDeg);
}

std::optional<Vec3d> downOfMakerNote(std::string_view note, const PhotoInfo& info) {
    constexpr std::size_t kAppleHeaderBytes = 14;
    if (note.starts_with("Apple iOS")) return downOfPhone({note, kAppleHeaderBytes, true}, info);
    return info.make == "DJI" ? downOfDrone({note}, info) : std::nullopt;
}

}  // namespace maquette
