#include "ui/views/icp_layers.h"

#include "ui/render/renderer.h"
#include "ui/theme.h"

namespace maquette {
namespace {

constexpr int kScanColorCount = 10;

QVector3D toVector(QColor color) {
    return {color.redF(), color.greenF(), color.blueF()};
}

/// Every `stride`th element from the `first`, without a copy.
ArrayRef strided(const ArrayRef& array, int first, int stride) {
    const int count = (countOf(array) - first) / stride;
    if (count <= 0) return nullptr;
    return std::make_shared<DrawArray>(DrawArray{array->elementBytes * stride, count, 1,
                                                 &array->bytes()[std::size_t(first) * array->elementBytes],
                                                 array->isOnHost, array});
}

}  // namespace

QColor scanColor(int index) {
    constexpr QRgb kColors[kScanColorCount] = {0xf0a94e, 0x5ba3f0, 0x6cc48c, 0xe77f9d, 0xb398ee,
                                               0x5fcfd0, 0xdcd66a, 0xe2795b, 0xa9b4c4, 0xb78d68};
    return kColors[index % kScanColorCount];
}

const std::array<FateStyle, 5>& fateStyles() {
    static const std::array<FateStyle, 5> styles{{{"Paired", theme::kGood},
                                                  {"No partner", theme::kFaint},
                                                  {"Too far", theme::kBad},
                                                  {"Normals differ", QColor(0xb398ee)},
                                                  {"At a border", theme::kWarning}}};
    return styles;
}

void PairsLayer::draw(Renderer& renderer) const {
    if (!positions || !residuals || !fates) return;
    QOpenGLShaderProgram& program = renderer.use("pairs", worldFromModel);
    std::vector<QVector3D> ofFates, ofScans;
    for (const FateStyle& style : fateStyles()) ofFates.push_back(toVector(style.color));
    for (int scan = 0; scan < kScanColorCount; ++scan) ofScans.push_back(toVector(scanColor(scan)));
    program.setUniformValue("coloring", int(coloring));
    program.setUniformValueArray("fateColors", ofFates.data(), int(ofFates.size()));
    program.setUniformValueArray("scanColors", ofScans.data(), int(ofScans.size()));
    renderer.setScale(paint.scale);
    renderer.bindFloats(0, positions, 3);
    const auto bindAsFloats = [&](int location, const ArrayRef& array, GLenum type) {
        renderer.bindFloats(location, {array}, 1);
        if (array) renderer.glVertexAttribPointer(location, 1, type, GL_FALSE, array->elementBytes, nullptr);
    };
    bindAsFloats(1, fates, GL_UNSIGNED_BYTE);
    bindAsFloats(2, scans, GL_INT);
    renderer.bindFloats(3, {residuals}, 1);
    renderer.glDrawArrays(GL_POINTS, 0, positions.array->count());
}

LinesLayer pairLines(const ArrayRef& source, const ArrayRef& partners) {
    constexpr int kLines = 1500, kLongestStride = 127;  // OpenGL allows 2048 bytes between elements.
    const int stride = clampTo(countOf(source) / kLines, 3, kLongestStride) | 1;
    LinesLayer lines;
    lines.from = {strided(source, stride / 2, stride)};
    lines.to = {strided(partners, stride / 2, stride)};
    lines.paint.color = theme::withAlpha(theme::kText, 0.6f);
    return lines;
}

LinesLayer pathThrough(const ArrayRef& poses) {
    LinesLayer path;
    path.from = {poses, offsetof(Rigid3f, translation)};
    path.to = {strided(poses, 1, 1), offsetof(Rigid3f, translation)};
    path.paint.color = theme::kWarning;
    path.widthPx = 2;
    return path;
}

}  // namespace maquette
