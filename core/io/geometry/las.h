#pragma once

#include <cstdint>
#include <string_view>

// The layout of ASPRS LAS, versions 1.0 to 1.4.
namespace maquette::geometry_io {

/// Where the header's fields lie.
enum Offset : std::size_t {
    kEncoding = 6,
    kVersion = 24,
    kSystem = 26,
    kSoftware = 58,
    kDay = 90,
    kYear = 92,
    kHeaderSize = 94,
    kDataStart = 96,
    kRecordCount = 100,
    kFormat = 104,
    kPointBytes = 105,
    kOldCount = 107,
    kScale = 131,
    kOrigin = 155,
    kBounds = 179,
    kOldHeaderEnd = 227,
    kExtendedStart = 235,
    kExtendedCount = 243,
    kCount = 247,
    kFirstReturns = 255,
    kHeaderEnd = 375,
};

struct PointFormat {
    std::size_t bytes, timeOffset, colorOffset;  ///< An offset is 0 where the format lacks the value.
    std::size_t knownBytes;                      ///< After them come infrared and waveforms.
};
inline constexpr PointFormat kFormats[] = {
    {20, 0, 0, 20},  {28, 20, 0, 28},  {26, 0, 20, 26},  {34, 20, 28, 34}, {57, 20, 0, 28}, {63, 20, 28, 34},
    {30, 22, 0, 30}, {36, 22, 30, 36}, {38, 22, 30, 36}, {59, 22, 0, 30},  {67, 22, 30, 36}};
inline constexpr int kFirstModernFormat = 6;
inline constexpr double kDegreesPerAngleStep = 0.006;

inline constexpr std::string_view kProjectionUser = "LASF_Projection";
inline constexpr std::uint16_t kWktRecord = 2112, kKeysRecord = 34735, kDoublesRecord = 34736;
inline constexpr std::uint16_t kStandardTimeEncoding = 1, kWktEncoding = 16;
inline constexpr std::size_t kRecordHeaderBytes = 54, kExtendedHeaderBytes = 60;

}  // namespace maquette::geometry_io
