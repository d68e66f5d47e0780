#include "ui/views/pair_charts.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>
#include <numbers>

#include "ui/render/color_scale.h"
#include "ui/text.h"
#include "ui/theme.h"

namespace maquette {
namespace {

constexpr double kKeyWidth = 52, kReachPx = 9;
constexpr int kBinCount = 56;
constexpr std::size_t kMostLinksDrawn = 1500;
/// These bound the layout's time, which is the window's.
constexpr double kLayoutPairVisits = 2e6, kMostLayoutRounds = 150;

/// Springs along the links against a push between all photos, starting from a ring in the photos' order.
/// Fruchterman and Reingold, "Graph drawing by force-directed placement", 1991.
std::vector<Vec2f> layOut(const MatchGraph& graph, int mostMatches) {
    const int count = int(graph.names.size());
    std::vector<Vec2f> places;
    for (int photo = 0; photo < count; ++photo) {
        const float angle = 2 * std::numbers::pi_v<float> * (float(photo) + 0.5f) / float(count);
        places.push_back({-std::sin(angle), std::cos(angle)});
    }
    const float spacing = 1 / std::sqrt(float(count));
    const int rounds = int(std::min(kMostLayoutRounds, kLayoutPairVisits / (double(count) * count + 1)));
    for (int round = 0; round < rounds && !graph.links.empty(); ++round) {
        std::vector<Vec2f> forces(count);
        for (int a = 0; a < count; ++a) {
            forces[a] -= places[a] * 0.3f;  // Holds unlinked photos near the rest.
            for (int b = 0; b < count; ++b) {
                const Vec2f apart = places[a] - places[b];
                forces[a] += apart * (spacing * spacing / (squaredNorm(apart) + 1e-6f));
            }
        }
        for (const auto& [a, b, matches] : graph.links) {
            const Vec2f apart = places[a] - places[b];
            const Vec2f pull = apart * (norm(apart) / spacing * float(matches) / float(mostMatches));
            forces[a] -= pull;
            forces[b] += pull;
        }
        const float limit = 0.1f * float(rounds - round) / float(rounds);
        for (int a = 0; a < count; ++a)
            places[a] += forces[a] * minOf(0.1f, limit / (norm(forces[a]) + 1e-9f));
    }
    Vec2f low{1e9f, 1e9f}, high = -low;
    for (const Vec2f& place : places) low = lowest(low, place), high = highest(high, place);
    for (Vec2f& place : places)
        for (int axis = 0; axis < 2; ++axis)
            place[axis] =
                0.5f + (place[axis] - (low[axis] + high[axis]) / 2) / (high[axis] - low[axis] + 1e-3f);
    return places;
}

double distanceTo(const QLineF& segment, QPointF point) {
    const QPointF along = segment.p2() - segment.p1();
    const double share =
        QPointF::dotProduct(point - segment.p1(), along) / (QPointF::dotProduct(along, along) + 1e-9);
    return QLineF(segment.pointAt(std::clamp(share, 0.0, 1.0)), point).length();
}

}  // namespace

int MatchGraph::matchesOf(Vec2i pair) const {
    for (const auto& [first, second, matches] : links)
        if (first == minOf(pair.x, pair.y) && second == maxOf(pair.x, pair.y)) return matches;
    return 0;
}

int MatchGraph::bestPartnerOf(int photo) const {
    int partner = -1, most = 0;
    for (const auto& [first, second, matches] : links) {
        if ((first != photo && second != photo) || matches <= most) continue;
        partner = first + second - photo;
        most = matches;
    }
    return partner;
}

PairPicker::PairPicker(const QString& title, std::function<void(Vec2i)> onPicked)
    : Chart(title), onPicked_(std::move(onPicked)) {
    setCursor(Qt::PointingHandCursor);
}

void PairPicker::setGraph(std::shared_ptr<const MatchGraph> graph) {
    graph_ = std::move(graph);
    mostMatches_ = 1;
    for (const Vec3i& link : graph_->links) mostMatches_ = maxOf(mostMatches_, link.z);
    graphChanged();
    update();
}

void PairPicker::setPair(Vec2i pair) {
    if (std::exchange(pair_, pair) != pair) update();
}

QColor PairPicker::colorOf(int matches) const {
    return ColorScale{.high = float(mostMatches_)}.colorOf(float(matches));
}

void PairPicker::mousePressEvent(QMouseEvent* event) {
    if (const std::optional<Vec2i> picked = pairAt(event->position())) onPicked_(*picked);
}

bool PairPicker::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) return Chart::event(event);
    const auto& help = static_cast<const QHelpEvent&>(*event);
    QString tip;
    if (const std::optional<Vec2i> under = pairAt(help.pos()))
        tip = graph_->names[under->x] + " and " + graph_->names[under->y] + ": " +
              countText(graph_->matchesOf(*under)) + " matches";
    QToolTip::showText(help.globalPos(), plainTip(tip), this);
    return true;
}

QRectF MatchMatrix::cellOf(int row, int column) const {
    const double side = std::min(field().width() - kKeyWidth, field().height()) / maxOf(1, cells_.width());
    return {field().x() + column * side, field().y() + row * side, side, side};
}

void MatchMatrix::graphChanged() {
    const int count = int(graph().names.size());
    cells_ = QImage(count, count, QImage::Format_RGB32);
    cells_.fill(theme::kPanel);
    for (int photo = 0; photo < count; ++photo) cells_.setPixelColor(photo, photo, theme::kLine);
    for (const auto& [first, second, matches] : graph().links) {
        cells_.setPixelColor(first, second, colorOf(matches));
        cells_.setPixelColor(second, first, colorOf(matches));
    }
}

std::optional<Vec2i> MatchMatrix::pairAt(QPointF position) const {
    const QPointF cell = (position - field().topLeft()) / cellOf(0, 0).width();
    const Vec2i pair{int(std::floor(cell.y())), int(std::floor(cell.x()))};
    return pair.x != pair.y && cells_.valid(pair.x, pair.y) ? std::optional(pair) : std::nullopt;
}

void MatchMatrix::paintField(QPainter& painter) {
    if (cells_.isNull()) return;
    const QRectF square = cellOf(0, 0) | cellOf(cells_.width() - 1, cells_.width() - 1);
    painter.setRenderHint(QPainter::SmoothPixmapTransform, square.width() < cells_.width());
    painter.drawImage(square, cells_);
    painter.setPen(QPen(Qt::white, 1.5));
    if (cells_.valid(pair().x, pair().y)) painter.drawRect(cellOf(pair().x, pair().y).adjusted(-1, -1, 1, 1));

    const QRectF bar(square.right() + 8, square.y(), 6, square.height()),
        labels = bar.adjusted(10, 0, kKeyWidth, 0);
    painter.fillRect(bar, ColorScale().gradient(bar.bottomLeft(), bar.topLeft()));
    painter.setPen(theme::kMuted);
    painter.drawText(labels, Qt::AlignTop, countText(mostMatches()) + "\nmatches");
    painter.drawText(labels, Qt::AlignBottom, "0");
}

QPointF ViewGraph::placeOf(int photo) const {
    const QRectF area = field().adjusted(6, 5, -6, -5);
    const double width = std::min(area.width(), 1.8 * area.height());
    return area.center() +
           QPointF((places_[photo].x - 0.5) * width, (places_[photo].y - 0.5) * area.height());
}

void ViewGraph::graphChanged() {
    places_ = layOut(graph(), mostMatches());
    setNote(countText(double(graph().links.size())) + (graph().links.size() == 1 ? " link" : " links"));
}

std::optional<Vec2i> ViewGraph::pairAt(QPointF position) const {
    std::optional<Vec2i> nearest;
    double least = kReachPx / 2;
    for (int photo = 0; photo < int(places_.size()); ++photo) {
        const double distance = QLineF(placeOf(photo), position).length();
        if (distance >= least || graph().bestPartnerOf(photo) < 0) continue;
        least = distance;
        nearest = {photo, graph().bestPartnerOf(photo)};
    }
    if (nearest) return nearest;
    least = kReachPx;
    for (const auto& [first, second, matches] : graph().links) {
        const double distance = distanceTo({placeOf(first), placeOf(second)}, position);
        if (distance < least) nearest = {first, second};
        least = std::min(least, distance);
    }
    return nearest;
}

void ViewGraph::paintField(QPainter& painter) {
    std::vector<Vec3i> links = graph().links;
    std::stable_sort(links.begin(), links.end(), [](Vec3i a, Vec3i b) { return a.z < b.z; });
    std::vector<bool> isLinked(places_.size());
    for (std::size_t index = 0; index < links.size(); ++index) {
        const auto [first, second, matches] = links[index];
        isLinked[first] = isLinked[second] = true;
        if (index + kMostLinksDrawn < links.size()) continue;
        painter.setPen(QPen(colorOf(matches), 1));
        painter.drawLine(placeOf(first), placeOf(second));
    }
    painter.setPen(QPen(Qt::white, 2));
    if (minOf(pair().x, pair().y) >= 0 && maxOf(pair().x, pair().y) < int(places_.size()))
        painter.drawLine(placeOf(pair().x), placeOf(pair().y));
    painter.setPen(QPen(theme::kCanvas, 1));
    for (int photo = 0; photo < int(places_.size()); ++photo) {
        const bool isPicked = photo == pair().x || photo == pair().y;
        const double radius = isPicked ? 4.5 : places_.size() > 60 ? 2 : 3.5;
        painter.setBrush(isPicked ? QColor(Qt::white) : isLinked[photo] ? theme::kMuted : theme::kBad);
        painter.drawEllipse(placeOf(photo), radius, radius);
    }
}

void DistanceHistogram::setCounts(std::vector<Vec2i> counts, QColor keptColor) {
    while (!counts.empty() && counts.back().x == 0) counts.pop_back();
    bitsPerBin_ = maxOf(1, ceilDiv(int(counts.size()), kBinCount));
    bins_.assign(ceilDiv(int(counts.size()), bitsPerBin_), {});
    Vec2i total;
    for (std::size_t bits = 0; bits < counts.size(); ++bits) {
        bins_[bits / bitsPerBin_] += counts[bits];
        total += counts[bits];
    }
    keptColor_ = keptColor;
    setNote(total.x == 0 ? "" : countText(total.y) + " of " + countText(total.x) + " kept");
    update();
}

void DistanceHistogram::paintField(QPainter& painter) {
    if (bins_.empty()) return;
    const QRectF area = field().adjusted(0, 0, 0, -15);
    const double width = area.width() / double(bins_.size());
    int tallest = 1;
    for (const Vec2i& bin : bins_) tallest = maxOf(tallest, bin.x);
    painter.setRenderHint(QPainter::Antialiasing, false);
    for (std::size_t bin = 0; bin < bins_.size(); ++bin)
        for (int part = 0; part < 2; ++part) {
            const double height = area.height() * bins_[bin][part] / tallest;
            painter.fillRect(QRectF(area.x() + double(bin) * width, area.bottom() - height,
                                    width > 3 ? width - 1 : width, height),
                             part == 0 ? theme::kLine : keptColor_);
        }
    painter.setPen(theme::kMuted);
    painter.drawText(field(), Qt::AlignBottom, "0");
    painter.drawText(field(), Qt::AlignBottom | Qt::AlignRight,
                     QString("%1 bits").arg(bins_.size() * bitsPerBin_));
}

}  // namespace maquette
