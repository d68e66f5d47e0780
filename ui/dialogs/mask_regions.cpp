#include "ui/dialogs/mask_regions.h"

#include <opencv2/imgproc.hpp>

namespace maquette {
namespace {

/// GrabCut's time grows faster than its pixels, and at this size it answers in about a second.
constexpr double kCutLongSide = 640;
constexpr int kCutRounds = 3;
/// GrabCut fits five colours to each side.
constexpr int kFewestSamples = 25;
/// Noise and specks up to this size neither stop the wand nor leave holes in its region.
const cv::Size kSpeck(5, 5);

cv::Mat toMat(const QImage& image, QImage::Format format, int type) {
    QImage converted = image.convertToFormat(format);
    return cv::Mat(converted.height(), converted.width(), type, converted.bits(), converted.bytesPerLine())
        .clone();
}

QImage toQImage(const cv::Mat& grey) {
    return QImage(grey.data, grey.cols, grey.rows, qsizetype(grey.step), QImage::Format_Grayscale8).copy();
}

}  // namespace

QImage wandRegion(const QImage& photo, QPoint seed, int tolerance) {
    constexpr int kNeighbours = 4, kInside = 255;
    cv::Mat colors = toMat(photo, QImage::Format_RGB888, CV_8UC3), region;
    cv::medianBlur(colors, colors, kSpeck.width);
    cv::Mat bordered = cv::Mat::zeros(colors.rows + 2, colors.cols + 2, CV_8U);
    if (photo.rect().contains(seed))
        cv::floodFill(colors, bordered, {seed.x(), seed.y()}, {}, nullptr, cv::Scalar::all(tolerance),
                      cv::Scalar::all(tolerance),
                      kNeighbours | kInside << 8 | cv::FLOODFILL_FIXED_RANGE | cv::FLOODFILL_MASK_ONLY);
    cv::morphologyEx(bordered({1, 1, colors.cols, colors.rows}).clone(), region, cv::MORPH_CLOSE,
                     cv::getStructuringElement(cv::MORPH_ELLIPSE, kSpeck));
    return toQImage(region);
}

QImage objectRegion(const QImage& photo, const QRect& box, const QImage& hints) {
    const double scale = std::min(1.0, kCutLongSide / std::max(photo.width(), photo.height()));
    const cv::Size size(std::max(qRound(photo.width() * scale), 1),
                        std::max(qRound(photo.height() * scale), 1));
    cv::Mat colors, known, labels(photo.height(), photo.width(), CV_8U, cv::Scalar(cv::GC_BGD));
    const QRect inside = box & photo.rect();
    labels({inside.x(), inside.y(), inside.width(), inside.height()}).setTo(cv::GC_PR_FGD);
    known = toMat(hints, QImage::Format_Grayscale8, CV_8U);
    labels.setTo(cv::GC_FGD, known == 255);
    labels.setTo(cv::GC_BGD, known == 0);
    cv::resize(labels, labels, size, 0, 0, cv::INTER_NEAREST_EXACT);
    cv::resize(toMat(photo, QImage::Format_RGB888, CV_8UC3), colors, size, 0, 0, cv::INTER_AREA);
    const auto onObject = [&labels] { return cv::Mat((labels == cv::GC_FGD) | (labels == cv::GC_PR_FGD)); };
    if (const int count = cv::countNonZero(onObject()); std::min(count, size.area() - count) < kFewestSamples)
        return {};

    cv::Mat background, foreground, region;
    cv::theRNG() = cv::RNG();  // It draws the first colours.
    cv::grabCut(colors, labels, {}, background, foreground, kCutRounds, cv::GC_INIT_WITH_MASK);
    if (cv::countNonZero(onObject()) == 0) return {};
    cv::resize(onObject(), region, {photo.width(), photo.height()}, 0, 0, cv::INTER_LINEAR);
    return toQImage(region >= 128);
}

}  // namespace maquette
