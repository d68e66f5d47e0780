#include "core/io/colmap_cameras.h"

#include <algorithm>
#include <array>

#include "core/base/lens_fit.h"

namespace maquette {
namespace {

Vec2d onPlane(Vec3d ray) {
    return ray.z > 0 ? Vec2d{ray.x, ray.y} / ray.z : Vec2d{HUGE_VAL, HUGE_VAL};
}

Vec2d byAngle(Vec3d ray) {
    return Lensd{.model = LensModel::Fisheye}.flatten(ray);
}

Vec2d tangential(Vec2d p, double p1, double p2) {
    return Lensd{.p1 = p1, .p2 = p2}.distort(p) - p;
}

/// One plus the terms times the powers of `x`, from the first.
double series(double x, std::initializer_list<double> terms) {
    double sum = 1, power = 1;
    for (const double term : terms) sum += term * (power *= x);
    return sum;
}

Vec2d rational(Vec3d ray, const double* k) {
    const Vec2d p = onPlane(ray);
    const double r2 = squaredNorm(p);
    return p * (series(r2, {k[0], k[1], k[4]}) / series(r2, {k[5], k[6], k[7]})) + tangential(p, k[2], k[3]);
}

/// Devernay and Faugeras 2001.
Vec2d fieldOfView(Vec3d ray, const double* k) {
    const double radius = maxOf(std::hypot(ray.x, ray.y), 1e-12);
    return Vec2d{ray.x, ray.y} * (std::atan2(2 * radius * std::tan(k[0] / 2), ray.z) / (k[0] * radius));
}

Vec2d thinPrism(Vec3d ray, const double* k) {
    const Vec2d p = byAngle(ray);
    const double r2 = squaredNorm(p);
    return p * series(r2, {k[0], k[1], k[4], k[5]}) + tangential(p, k[2], k[3]) + Vec2d{k[6], k[7]} * r2;
}

/// The other terms act on what the six radial ones give.
Vec2d radialThenThinPrism(Vec3d ray, const double* k) {
    const Vec2d p = byAngle(ray) * series(squaredNorm(byAngle(ray)), {k[0], k[1], k[2], k[3], k[4], k[5]});
    const double r2 = squaredNorm(p);
    return p + tangential(p, k[7], k[6]) + Vec2d{k[8] + k[9] * r2, k[10] + k[11] * r2} * r2;
}

/// Fitzgibbon 2001, inverted.
Vec2d division(Vec3d ray, const double* k) {
    const Vec2d across{ray.x, ray.y};
    return across * (2 / (ray.z + std::sqrt(square(ray.z) - 4 * k[0] * squaredNorm(across))));
}

/// Khomutenko, Garcia and Martinet 2016.
Vec2d enhancedUnified(Vec3d ray, const double* k) {
    const Vec2d across{ray.x, ray.y};
    return across / (k[0] * std::sqrt(k[1] * squaredNorm(across) + square(ray.z)) + (1 - k[0]) * ray.z);
}

/// A lens is written as the first that holds it.
constexpr std::array<ColmapCameraType, 18> kTypes{{
    {0, "SIMPLE_PINHOLE", LensModel::SimplePinhole, "fuv"},
    {1, "PINHOLE", LensModel::Pinhole, "xyuv"},
    {2, "SIMPLE_RADIAL", LensModel::SimpleRadial, "fuv1"},
    {3, "RADIAL", LensModel::Radial, "fuv12"},
    {4, "OPENCV", LensModel::OpenCv, "xyuv12pq"},
    {6, "FULL_OPENCV", LensModel::OpenCv, "xyuv12pq3000", rational},
    {5, "OPENCV_FISHEYE", LensModel::Fisheye, "xyuv1234"},
    {10, "THIN_PRISM_FISHEYE", LensModel::Fisheye, "xyuv12pq3400", thinPrism},
    {17, "EQUIRECTANGULAR", LensModel::Spherical, "wh"},
    {7, "FOV", LensModel::Pinhole, "xyuv0", fieldOfView},
    {8, "SIMPLE_RADIAL_FISHEYE", LensModel::Fisheye, "fuv1"},
    {9, "RADIAL_FISHEYE", LensModel::Fisheye, "fuv12"},
    {11, "RAD_TAN_THIN_PRISM_FISHEYE", LensModel::Fisheye, "xyuv123400000000", radialThenThinPrism},
    {12, "SIMPLE_DIVISION", LensModel::SimplePinhole, "fuv0", division},
    {13, "DIVISION", LensModel::Pinhole, "xyuv0", division},
    {14, "SIMPLE_FISHEYE", LensModel::Fisheye, "fuv"},
    {15, "FISHEYE", LensModel::Fisheye, "xyuv"},
    {16, "EUCM", LensModel::Pinhole, "xyuv00", enhancedUnified},
}};

template <class Predicate>
const ColmapCameraType* findType(const Predicate& matches) {
    const auto* const found = std::find_if(kTypes.begin(), kTypes.end(), matches);
    return found == kTypes.end() ? nullptr : found;
}

/// Null for a letter that names none of a lens's numbers.
double Lensd::*lensMemberOf(char parameter) {
    switch (parameter) {
    case 'f':
    case 'x': return &Lensd::fx;
    case 'y': return &Lensd::fy;
    case 'u': return &Lensd::cx;
    case 'v': return &Lensd::cy;
    case '1': return &Lensd::k1;
    case '2': return &Lensd::k2;
    case '3': return &Lensd::k3;
    case '4': return &Lensd::k4;
    case 'p': return &Lensd::p1;
    case 'q': return &Lensd::p2;
    default: return nullptr;
    }
}

}  // namespace

const ColmapCameraType* colmapCameraType(int number) {
    return findType([=](const ColmapCameraType& type) { return type.number == number; });
}

const ColmapCameraType* colmapCameraType(std::string_view name) {
    return findType([=](const ColmapCameraType& type) { return type.name == name; });
}

const ColmapCameraType& colmapCameraTypeFor(const Lensd& lens) {
    if (lens.model == LensModel::Spherical) return *colmapCameraType("EQUIRECTANGULAR");
    if (lens.model == LensModel::Fisheye)
        return *colmapCameraType(lens.p1 == 0 && lens.p2 == 0 ? "OPENCV_FISHEYE" : "THIN_PRISM_FISHEYE");
    // Resampling a photo can part the focal lengths of a model that has only one.
    return *findType([&](const ColmapCameraType& type) {
        return type.model >= lens.model && (lens.fx == lens.fy || !type.has('f')) &&
               (lens.k3 == 0 || type.has('3'));
    });
}

std::optional<Lensd> lensOf(const ColmapCameraType& type, Vec2i size, const std::vector<double>& values) {
    if (type.model == LensModel::Spherical) return Lensd::spherical(size.x, size.y);
    Lensd lens{.width = size.x, .height = size.y, .model = type.model};
    for (std::size_t i = 0; i < values.size(); ++i)
        if (const auto member = lensMemberOf(type.parameters[i])) lens.*member = values[i];
    if (type.has('f')) lens.fy = lens.fx;
    if (type.distorted == nullptr || valuesOf(type, lens) == values) return lens;
    const double* const terms = &values[type.parameters.find('v') + 1];
    return nearestLens(lens, [&](Vec3d ray) { return type.distorted(ray, terms); });
}

std::vector<double> valuesOf(const ColmapCameraType& type, const Lensd& lens) {
    if (type.model == LensModel::Spherical) return {double(lens.width), double(lens.height)};
    std::vector<double> values;
    for (const char parameter : type.parameters)
        values.push_back(parameter == '0' ? 0.0 : lens.*lensMemberOf(parameter));
    return values;
}

}  // namespace maquette
