#include "core/io/colmap_cameras.h"

#include <algorithm>
#include <array>

namespace maquette {
namespace {

constexpr std::array<ColmapCameraType, 11> kTypes{{
    {0, "SIMPLE_PINHOLE", LensModel::SimplePinhole, "fuv"},
    {1, "PINHOLE", LensModel::Pinhole, "xyuv"},
    {2, "SIMPLE_RADIAL", LensModel::SimpleRadial, "fuv1"},
    {3, "RADIAL", LensModel::Radial, "fuv12"},
    {4, "OPENCV", LensModel::OpenCv, "xyuv12pq"},
    {5, "OPENCV_FISHEYE", LensModel::Fisheye, "xyuv1234"},
    {6, "FULL_OPENCV", LensModel::OpenCv, "xyuv12pq0000"},
    {8, "SIMPLE_RADIAL_FISHEYE", LensModel::Fisheye, "fuv1"},
    {9, "RADIAL_FISHEYE", LensModel::Fisheye, "fuv12"},
    {14, "SIMPLE_FISHEYE", LensModel::Fisheye, "fuv"},
    {15, "FISHEYE", LensModel::Fisheye, "xyuv"},
}};

constexpr std::pair<int, std::string_view> kOtherTypes[] = {{7, "FOV"},
                                                            {10, "THIN_PRISM_FISHEYE"},
                                                            {11, "RAD_TAN_THIN_PRISM_FISHEYE"},
                                                            {12, "SIMPLE_DIVISION"},
                                                            {13, "DIVISION"},
                                                            {16, "EUCM"},
                                                            {17, "EQUIRECTANGULAR"}};

template <class Predicate>
const ColmapCameraType* findType(const Predicate& matches) {
    const auto* const found = std::find_if(kTypes.begin(), kTypes.end(), matches);
    return found == kTypes.end() ? nullptr : found;
}

}  // namespace

const ColmapCameraType* colmapCameraType(int number) {
    return findType([=](const ColmapCameraType& type) { return type.number == number; });
}

const ColmapCameraType* colmapCameraType(std::string_view name) {
    return findType([=](const ColmapCameraType& type) { return type.name == name; });
}

std::string colmapCameraName(int number) {
    if (const ColmapCameraType* const type = colmapCameraType(number)) return std::string(type->name);
    for (const auto& [other, name] : kOtherTypes)
        if (other == number) return std::string(name);
    return std::to_string(number);
}

const ColmapCameraType& colmapCameraTypeFor(const Lensd& lens) {
    // Resampling a photo can part the focal lengths of a model that has only one.
    return *findType([&](const ColmapCameraType& type) {
        return type.model >= lens.model && (lens.fx == lens.fy || !type.has('f'));
    });
}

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

}  // namespace maquette
