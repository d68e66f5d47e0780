#pragma once

#include <sstream>

#include "core/align/align.h"
#include "core/base/random.h"
#include "core/io/file.h"
#include "core/io/geometry_file.h"
#include "core/sfm/similarity_fit.h"

namespace maquette::test {

struct TrueScan {
    Geometry geometry;
    Rigid3d worldFromFile;
};

/// From a file in the format of `export --poses`, beside the scans.
inline std::vector<TrueScan> readScans(const std::filesystem::path& poses) {
    std::vector<TrueScan> scans;
    std::istringstream text(readFile(poses));
    for (std::string name; text >> name;) {
        double m[16] = {};
        for (double& value : m) text >> value;
        const Mat3d rotation{{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}};
        scans.push_back({readGeometry(poses.parent_path() / name), {rotation, {m[3], m[7], m[11]}}});
    }
    return scans;
}

/// The same scans in another order, each in a random pose, with all lengths multiplied by `unit`.
inline std::vector<TrueScan> scrambled(std::vector<TrueScan> scans, int seed, double unit) {
    Random random(seed);
    const auto vector = [&] { return Vec3d{random.normal(), random.normal(), random.normal()}; };
    for (int i = int(scans.size()) - 1; i > 0; --i) std::swap(scans[i], scans[random.below(i + 1)]);
    for (auto& [geometry, worldFromFile] : scans) {
        const double size =
            norm(geometry.positions.front() - geometry.positions[geometry.positions.size() / 2]);
        const Rigid3d newFromOld{rotationFromAxisAngle(vector() * 3.0), vector() * (3 * size * unit)};
        for (Vec3f& p : geometry.positions)
            p = (newFromOld * ((geometry.origin + p.as<double>()) * unit)).as<float>();
        for (Vec3f& normal : geometry.normals) normal = newFromOld.rotation.as<float>() * normal;
        geometry.origin = {};
        worldFromFile =
            Rigid3d{worldFromFile.rotation, worldFromFile.translation * unit} * inverse(newFromOld);
    }
    return scans;
}

inline std::vector<align::ScanPoints> pointsOf(const std::vector<TrueScan>& scans) {
    std::vector<align::ScanPoints> points;
    for (const TrueScan& scan : scans) points.push_back(align::pointsOf(scan.geometry));
    return points;
}

/// How far the worst scan's points are from their true places, as a root mean square, once the whole is moved
/// onto the truth. Infinite if one of the scans is not placed.
inline double worstShift(const std::vector<TrueScan>& scans, const Alignment& alignment) {
    std::vector<Vec3d> found, truth;
    std::vector<std::size_t> ends;
    for (std::size_t i = 0; i < scans.size(); ++i) {
        if (alignment.scans[i].fate != ScanFate::Placed) return HUGE_VAL;
        const Geometry& geometry = scans[i].geometry;
        for (std::size_t k = 0; k < geometry.positions.size(); k += 20) {
            const Vec3d point = geometry.origin + geometry.positions[k].as<double>();
            found.push_back(alignment.scans[i].worldFromFile() * point);
            truth.push_back(scans[i].worldFromFile * point);
        }
        ends.push_back(found.size());
    }
    const Rigid3d trueFromFound = fitRigid(found, truth);
    double worst = 0;
    std::size_t first = 0;
    for (const std::size_t end : ends) {
        double squares = 0;
        for (std::size_t k = first; k < end; ++k) squares += squaredNorm(trueFromFound * found[k] - truth[k]);
        worst = maxOf(worst, std::sqrt(squares / double(end - first)));
        first = end;
    }
    return worst;
}

}  // namespace maquette::test
