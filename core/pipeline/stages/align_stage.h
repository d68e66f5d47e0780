#pragma once

#include "core/align/align.h"
#include "core/base/error.h"
#include "core/base/geo_keys.h"
#include "core/pipeline/graph/ports.h"
#include "core/pipeline/photos/photo.h"

// The `kPoses` of range scans are the scans' own frames.
namespace maquette {

/// It counts all the scans, placed or not.
inline constexpr Port<Alignment> kAlignment{{"alignment"}};
void transfer(Archive& archive, Alignment& alignment);
/// Each scan's thinned points; see `AlignSolver::sampleOf`.
inline constexpr PhotoPort<DeviceCloud> kScanSamples{{"scan_samples"}};
/// The coordinate system of the scans as WKT, if they name one.
inline constexpr Port<std::string> kScanSystem{{"scan_system"}};

struct LoadedScan {
    align::ScanPoints points;
    std::vector<Warning> warnings;
    std::string crsWkt;
    GeoKeys geoKeys;
};
/// Throws what `readGeometry` and `requireUnchanged` throw.
[[nodiscard]] LoadedScan loadScan(const Photo& scan);

}  // namespace maquette
