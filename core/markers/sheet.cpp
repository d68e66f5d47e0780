#include "core/markers/sheet.h"

#include <fmt/core.h>

#include "core/base/random.h"
#include "core/markers/tags.h"

namespace maquette {
namespace {

/// Loose tags are usually numbered from 0.
constexpr int kFirstId = 500;
/// With the rulers, it leaves 12 mm to the edges of both A4 and Letter.
constexpr int kColumns = 6, kRows = 7, kTagCount = 2 * (kColumns + kRows) - 4;
constexpr double kPitchMm = 32, kTagMm = 1000 * kSheetTagSizeM;
constexpr int kRulerMm = 150;

std::string rectangle(Vec2d corner, Vec2d size) {
    return fmt::format("M{:g} {:g}h{:g}v{:g}h{:g}z", corner.x, corner.y, size.x, size.y, -size.x);
}

std::string label(Vec2d at, double heightMm, const std::string& words) {
    return fmt::format("<text x=\"{:g}\" y=\"{:g}\" font-size=\"{:g}\">{}</text>\n", at.x, at.y, heightMm,
                       words);
}

/// One path, so that no hairlines show between its cells.
std::string tagAt(int id, Vec2d centre) {
    constexpr double kCellMm = kTagMm / kTagCells;
    const Image<std::uint8_t> cells = cellsOfTag(id);
    std::string path;
    for (int y = 0; y < kTagCells; ++y) {
        for (int x = 0, from = 0; x <= kTagCells; ++x) {
            if (x < kTagCells && cells(x, y) == 0) continue;
            if (x > from)
                path += rectangle(centre + Vec2d{from * kCellMm - kTagMm / 2, y * kCellMm - kTagMm / 2},
                                  {(x - from) * kCellMm, kCellMm});
            from = x + 1;
        }
    }
    return fmt::format("<path id=\"tag{}\" d=\"{}\"/>\n", id, path);
}

/// Bare paper gives neither ties nor depths.
std::string speckles() {
    constexpr int kCount = 1400;
    const Vec2f reach = Vec2f{kColumns - 3, kRows - 3} * float(kPitchMm / 2) + Vec2f{13, 13};
    std::string dots;
    for (int dot = 0; dot < kCount; ++dot) {
        Random random(1, dot);
        const float x = random.uniform(-reach.x, reach.x), y = random.uniform(-reach.y, reach.y);
        const float radius = 0.4f + 1.8f * square(random.uniform());
        dots +=
            fmt::format("<circle cx=\"{0:.2f}\" cy=\"{1:.2f}\" r=\"{2:.2f}\" fill=\"#{3:x}{3:x}{3:x}\"/>\n",
                        x, y, radius, 4 + random.below(8));
    }
    return dots;
}

/// Centred on x = 0, with its ticks hanging from `top`. Every `labelled`th has its number of `unit`.
std::string ruler(double top, double stepMm, int steps, int labelled, const char* unit) {
    constexpr double kLineMm = 0.15;
    std::string path, labels;
    for (int step = 0; step <= steps; ++step) {
        const double x = (step - steps / 2.0) * stepMm;
        const double length = step % labelled == 0 ? 4.5 : step % (labelled / 2) == 0 ? 3.2 : 2;
        path += rectangle({x - kLineMm / 2, top}, {kLineMm, length});
        if (step % labelled == 0) labels += label({x, top + 7.8}, 2.8, std::to_string(step / labelled));
    }
    return fmt::format("<path id=\"{}\" d=\"{}\"/>\n", unit, path) + labels +
           label({steps * stepMm / 2 + 7, top + 7.8}, 2.8, unit);
}

}  // namespace

std::optional<Vec2d> placeOnSheetM(int tagId) {
    int id = kFirstId;
    for (int row = 0; row < kRows; ++row)
        for (int column = 0; column < kColumns; ++column)
            if ((row % (kRows - 1) == 0 || column % (kColumns - 1) == 0) && id++ == tagId)
                return Vec2d{column - (kColumns - 1) / 2.0, (kRows - 1) / 2.0 - row} * (kPitchMm / 1000);
    return {};
}

std::string markerSheetSvg(SheetPaper paper) {
    const Vec2d page = paper == SheetPaper::A4 ? Vec2d{210, 297} : Vec2d{215.9, 279.4};
    std::string svg = fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0:g}mm\" height=\"{1:g}mm\" "
        "viewBox=\"{2:g} {3:g} {0:g} {1:g}\" font-family=\"sans-serif\" text-anchor=\"middle\">\n"
        "<title>Maquette marker sheet</title>\n"
        "<style>@page {{ size: {0:g}mm {1:g}mm; margin: 0 }}</style>\n"
        "<rect x=\"{2:g}\" y=\"{3:g}\" width=\"{0:g}\" height=\"{1:g}\" fill=\"#fff\"/>\n",
        page.x, page.y, -page.x / 2, -page.y / 2);
    svg += label({0, -123}, 4.2,
                 "Maquette marker sheet: print at 100 %, lay it flat, stand the object on the dots");
    svg += label(
        {0, -117}, 3,
        fmt::format("If the ruler is not {0} mm long, set markers.size to {1:g} × its length in mm / {0}.",
                    kRulerMm, kSheetTagSizeM));
    svg += speckles();
    for (int id = kFirstId; id < kFirstId + kTagCount; ++id) {
        const Vec2d place = *placeOnSheetM(id) * 1000.0;
        svg += tagAt(id, {place.x, -place.y});
    }
    return svg + ruler(116, 1, kRulerMm, 10, "cm") + "</svg>\n";
}

}  // namespace maquette
