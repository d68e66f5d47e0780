#include "core/io/lens_file.h"

#include <algorithm>
#include <opencv2/core.hpp>

#include "core/base/error.h"
#include "core/io/colmap_cameras.h"
#include "core/io/file.h"
#include "core/io/text_file.h"

namespace maquette {
namespace {

constexpr std::size_t kLargestFile = 1 << 20;
/// OpenCV's parser recurses into each list, and each of these marks can open one.
constexpr long kMostOpenings = 2000;
/// OpenCV puts the first pixel's centre at 0.
constexpr double kHalfPixel = 0.5;

[[noreturn]] void refuse(const std::string& subject, const std::string& cause) {
    throw Error({.code = "unreadable",
                 .subject = subject,
                 .cause = cause,
                 .remedy = "Give a file that --lens or OpenCV has saved, with image_width, image_height, "
                           "camera_matrix and distortion_coefficients."});
}

void requireShallow(const std::string& text, const std::string& subject) {
    long openings = 0;
    for (std::size_t i = 0; i < text.size(); ++i)
        if (text[i] == '[' || text[i] == '{' || text[i] == '<' || text[i] == ':' ||
            (text[i] == '-' && std::isdigit(std::uint8_t(text[i + 1])) == 0))
            ++openings;
    if (openings > kMostOpenings) refuse(subject, "it has far more entries than a calibration");
}

std::vector<double> numbersIn(const cv::FileNode& matrix) {
    std::vector<double> numbers;
    for (const cv::FileNode& number : matrix.isMap() ? matrix["data"] : matrix)
        numbers.push_back(number.isReal() || number.isInt() ? number.real() : std::nan(""));
    return numbers;
}

Lensd lensIn(const cv::FileStorage& file, const std::string& subject) {
    const double width = file["image_width"].real(), height = file["image_height"].real();
    if (!(minOf(width, height) >= 1 && maxOf(width, height) <= 1 << 20))
        refuse(subject, "it does not give the photos' size");
    const std::string model = file["distortion_model"].string();
    if (model == "equirectangular") return Lensd::spherical(int(width), int(height));
    const bool isFisheye = model == "equidistant" || model == "fisheye" || file["fisheye_model"].real() == 1;
    if (!isFisheye && !model.empty() && model != "plumb_bob" && model != "rational_polynomial")
        refuse(subject, "its distortion_model is not one of OpenCV's");

    const std::vector<double> matrix = numbersIn(file["camera_matrix"]),
                              terms = numbersIn(file["distortion_coefficients"]);
    if (matrix.size() != 9 || !(matrix[0] > 0 && matrix[4] > 0) || matrix[8] != 1)
        refuse(subject, "it has no camera_matrix with two focal lengths above 0");
    if (terms.size() < 4 || terms.size() > (isFisheye ? 4 : 8))
        refuse(subject, "its distortion_coefficients are not 4 to 8 numbers, or a fisheye's 4");
    std::vector<double> values{matrix[0], matrix[4], matrix[2] + kHalfPixel, matrix[5] + kHalfPixel};
    values.insert(values.end(), terms.begin(), terms.end());
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
        refuse(subject, "one of its values is no number");
    const ColmapCameraType& type = *colmapCameraType(isFisheye ? "OPENCV_FISHEYE" : "FULL_OPENCV");
    values.resize(type.parameters.size());
    const std::optional<Lensd> lens = lensOf(type, {int(width), int(height)}, values);
    if (!lens) refuse(subject, "its distortion is unlike any lens's");
    return *lens;
}

}  // namespace

Lensd readLensFile(const std::filesystem::path& path) {
    return parseLensFile(decodeText(readAtMost(path, kLargestFile), path.string()), path.string());
}

Lensd parseLensFile(const std::string& text, const std::string& subject) try {
    requireShallow(text, subject);
    return lensIn(cv::FileStorage(text, cv::FileStorage::READ | cv::FileStorage::MEMORY), subject);
} catch (const cv::Exception&) {
    refuse(subject, "it is not YAML as OpenCV writes it, from a first line \"%YAML:1.0\" on");
}

std::string lensFileOf(const Lensd& lens) {
    cv::FileStorage file(".yml", cv::FileStorage::WRITE | cv::FileStorage::MEMORY);
    file << "image_width" << lens.width << "image_height" << lens.height << "distortion_model";
    if (lens.model == LensModel::Spherical) {
        file << "equirectangular";
        return file.releaseAndGetString();
    }
    const bool isFisheye = lens.model == LensModel::Fisheye;
    const std::vector<double> terms = isFisheye ? std::vector{lens.k1, lens.k2, lens.k3, lens.k4}
                                                : std::vector{lens.k1, lens.k2, lens.p1, lens.p2, lens.k3};
    const std::vector<double> matrix{lens.fx, 0, lens.cx - kHalfPixel, 0, lens.fy, lens.cy - kHalfPixel, 0,
                                     0,       1};
    file << (isFisheye ? "equidistant" : "plumb_bob") << "camera_matrix" << cv::Mat(matrix).reshape(1, 3)
         << "distortion_coefficients" << cv::Mat(terms).reshape(1, 1);
    return file.releaseAndGetString();
}

}  // namespace maquette
