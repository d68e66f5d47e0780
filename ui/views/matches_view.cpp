#include <QSplitter>

#include "core/io/image_file.h"
#include "core/matching/pair_solver.h"
#include "core/pipeline/edits/cut.h"
#include "core/pipeline/stages/features_stage.h"
#include "core/pipeline/stages/matches_stage.h"
#include "core/sfm/lens_groups.h"
#include "ui/model/explanations.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/views/branch_settings.h"
#include "ui/views/fetch.h"
#include "ui/views/pair_canvas.h"
#include "ui/views/pair_charts.h"
#include "ui/views/views.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

/// `links` number the photos by `roster`.
MatchGraph graphWith(const Workspace& workspace, const std::vector<Vec3i>& links, const Roster& roster) {
    const Reader capture = workspace.resultsAt("matches");
    const Roster& own = capture.rosterOf(kInputs);
    MatchGraph graph;
    for (const std::string& name : capture.namesOf(own)) graph.names << toQt(name);
    std::vector<int> numbers;
    for (const int photo : roster) numbers.push_back(numberIn(own, photo));
    for (const Vec3i link : links)
        if (const Vec2i pair{photoIn(numbers, link.x), photoIn(numbers, link.y)}; minOf(pair.x, pair.y) >= 0)
            graph.links.push_back({pair.x, pair.y, link.z});
    return graph;
}

MatchGraph loadGraph(const Workspace& workspace) {
    const Reader results = workspace.resultsAt("matches");
    const auto pairs = results.read(kPairs);
    std::vector<Vec3i> links;
    for (const PhotoPair& pair : *pairs) links.push_back({pair.first, pair.second, int(pair.inliers.size())});
    const std::vector<std::string> names = results.namesOf(results.rosterOf(kPairs));
    const std::vector<Cut> cuts = editsOf<Cut>(workspace.project());
    std::erase_if(links, [&](Vec3i link) { return isCut(cuts, names.at(link.x), names.at(link.y)); });
    return graphWith(workspace, links, results.rosterOf(kPairs));
}

PairTrace tracePair(const Workspace& workspace, std::array<int, 2> photos, JobControl& control) {
    PairTrace trace;
    std::vector<PhotoInfo> infos;
    for (int side = 0; side < 2; ++side) {
        trace.features[side] = workspace.resultsAt("matches").read(kFeatures, photos[side]);
        if (!trace.features[side]) return trace;
        try {
            infos.push_back(readPhotoInfo(workspace.photos()[photos[side]].path));
        } catch (const Error&) {
            return {};  // The canvas says why the photo cannot be read.
        }
    }
    const CameraPriors priors = cameraPriors(infos, {});
    std::array<MatchPhoto, 2> sides;
    for (int side = 0; side < 2; ++side)
        sides[side] = {trace.features[side].get(), priors.lenses[priors.lensOfPhoto[side]]};
    PairSolver solver(workspace.store().backend(), sides[0], sides[1],
                      optionsOf<MatchOptions>(workspace.project(), "matches"));
    while (!solver.finished()) {
        control.checkpoint();
        trace.steps.records.push_back(solver.step(Watch::Snapshots));
    }
    return trace;
}

/// One pair through its tests, above the pictures of all pairs that pick it.
class MatchesView final : public AlgorithmView {
public:
    MatchesView(Session& session, const std::string& stage)
        : AlgorithmView(session, stage),
          canvas_(new PairCanvas(session.transfer())),
          matrix_(new MatchMatrix([this](Vec2i pair) { pick(pair); })),
          network_(new ViewGraph([this](Vec2i pair) { pick(pair); })),
          histogram_(new DistanceHistogram),
          stored_(session, *this, "Load matches"),
          trace_(session, *this, "Match a pair") {
        auto* rows = new QSplitter(Qt::Vertical);
        rows->addWidget(canvas_);
        rows->addWidget(layRow(nullptr, {matrix_, network_, histogram_}, 6, {8, 4, 8, 0}));
        rows->setSizes({2000, 950});
        rows->setCollapsible(0, false);
        matrix_->setMaximumWidth(230);
        setContent(rows);
        setFocusProxy(canvas_);
        offerFocus(Focus::OwnSteps, "This pair");
        addFitAction(*canvas_);
        toolBar().addSeparator();
        toolBar().addAction(theme::icon("left"), "Previous partner ([)", Qt::Key_BracketLeft, this,
                            [this] { changePartner(-1); });
        toolBar().addAction(theme::icon("right"), "Next partner (])", Qt::Key_BracketRight, this,
                            [this] { changePartner(1); });
        toolBar().addSeparator();
        cut_ = toolBar().addAction("Cut this link", Qt::Key_X, this, [this] { cutOrRestore(); });
        toolBar().addWidget(summary_ = makeLabel("", "muted"));
        summary_->setIndent(8);
        summary_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        summary_->setWordWrap(true);
    }

    std::vector<PlotSpec> plots() const override {
        if (showsOwnSteps()) return {{"matches", "Matches left", PlotAxis::Total}};
        return {{"pairs", "Pairs tried", PlotAxis::Total},
                {"linked_pairs", "Pairs linked", PlotAxis::Total},
                {"inliers", "Matches", PlotAxis::Total}};
    }

private:
    std::shared_ptr<const StageSteps> ownSteps() const override {
        const std::shared_ptr<const PairTrace>& trace = trace_.value();
        return trace ? std::shared_ptr<const StageSteps>(trace, &trace->steps) : nullptr;
    }

    /// Here, a photo's number is its place among those of the capture.
    [[nodiscard]] Vec2i selected() const {
        const auto number = [this](int photo) { return maxOf(numberIn(ownPhotos(), photo), 0); };
        return {number(session().selection().photo), number(session().selection().otherPhoto)};
    }

    void select(Vec2i pair) {
        session().selectPhotos(photoIn(ownPhotos(), pair.x), photoIn(ownPhotos(), pair.y));
    }

    void pick(Vec2i pair) {
        picked_ = pair;
        select(pair);
    }

    /// To the next photo that the selected one is linked with or, if there is none, to the next photo.
    void changePartner(int direction) {
        const int count = int(graph_->names.size());
        Vec2i pair = selected();
        const bool isAlone = graph_->bestPartnerOf(pair.x) < 0;
        for (int tried = 0; tried < count; ++tried) {
            pair.y = (pair.y + direction + count) % count;
            if (pair.y != pair.x && (isAlone || graph_->matchesOf(pair) > 0)) return pick(pair);
        }
    }

    [[nodiscard]] bool isPairCut(Vec2i pair) const {
        return isCut(editsOf<Cut>(workspace().project()), graph_->names.value(pair.x).toStdString(),
                     graph_->names.value(pair.y).toStdString());
    }

    void cutOrRestore() {
        picked_ = selected();
        session().edit(
            [make = isPairCut(picked_) ? uncutEdit : cutEdit,
             first = graph_->names.value(picked_.x).toStdString(),
             second = graph_->names.value(picked_.y).toStdString()](Project& project, const Workspace&) {
                project.apply(make(project, first, second));
            });
    }

    void refresh() override {
        refreshGraph();
        explain(explanationOf(stage(), cursorStep().phase));
        const int count = int(ownPhotos().size());
        // A photo that was chosen elsewhere gets the partner that it has most to show with.
        if (Vec2i pair = selected(); !isCompanion() && pair != picked_ && graph_->matchesOf(pair) == 0) {
            const int partner = graph_->bestPartnerOf(pair.x);
            if (partner >= 0)
                select({pair.x, partner});
            else if (count > 1 && (pair.x == pair.y || pair.y >= count))
                select({pair.x, pair.x > 0 ? pair.x - 1 : 1});
        }
        const Vec2i pair = selected();
        for (PairPicker* picker : std::initializer_list<PairPicker*>{matrix_, network_})
            picker->setPair(pair);
        canvas_->setPlaceholder(count < 2 ? "Matching needs two photos." : absence());
        const bool wasCut = isPairCut(pair);
        cut_->setText(wasCut ? "Restore this link" : "Cut this link");
        cut_->setToolTip(wasCut ? "Let the cameras use these matches again (X)"
                                : "Keep these matches from the cameras, if the photos only look alike (X)");
        cut_->setEnabled(wasCut || graph_->matchesOf(pair) > 0);
        if (pair.x == pair.y || maxOf(pair.x, pair.y) >= count) return clearPair();
        const bool isUnlinked = workspace().stage(stage()).manifest && graph_->matchesOf(pair) == 0;
        summary_->setText(wasCut                         ? "You have cut this link"
                          : isUnlinked && position() < 0 ? "These two photos are not linked"
                                                         : "");
        refreshPair({ownPhotos()[minOf(pair.x, pair.y)], ownPhotos()[maxOf(pair.x, pair.y)]});
    }

    void refreshGraph() {
        const std::shared_ptr<const Manifest>& manifest = workspace().stage(stage()).manifest;
        Key key(manifest ? versionOf(workspace().stage(stage())) : "");
        for (const Cut& cut : editsOf<Cut>(workspace().project())) key.add(cut.first).add(cut.second);
        if (manifest)
            stored_.want(key.name(),
                         [current = session().workspace()](JobControl&) { return loadGraph(*current); });
        const bool isGrowing = !showsOwnSteps() && position() >= 0;
        const auto snapshot = isGrowing ? picturedStep().snapshot : nullptr;
        const auto stored = manifest && !isGrowing ? stored_.valueFor(key.name()) : nullptr;
        if (!graphMemo_.changes({snapshot, stored}, {double(workspace().photos().size())})) return;
        graph_ = stored ? stored
                        : std::make_shared<const MatchGraph>(graphWith(
                              workspace(), session().transfer().read<Vec3i>(arrayOf(snapshot, "pairs")),
                              stepPhotos()));
        for (PairPicker* picker : std::initializer_list<PairPicker*>{matrix_, network_})
            picker->setGraph(graph_);
    }

    void refreshPair(std::array<int, 2> photos) {
        std::array<PairCanvas::Side, 2> sides;
        for (int side = 0; side < 2; ++side) {
            const Photo& photo = workspace().photos()[photos[side]];
            sides[side] = {session().photos().photo(photo), toQt(photo.name)};
        }
        const std::string key = Key(workspace().stage(stage()).recipe).add(photos[0]).add(photos[1]).name();
        if (workspace().stage("features").manifest && !isAwaited())
            trace_.want(key, [current = session().workspace(), photos](JobControl& control) {
                return tracePair(*current, photos, control);
            });
        for (const PairCanvas::Side& side : sides) {
            if (!side.photo) return;
            if (side.photo->pixels) continue;
            canvas_->setPlaceholder(side.photo->error);
            return clearPair();
        }
        const std::shared_ptr<const PairTrace> trace = trace_.valueFor(key);
        const int step = trace && showsOwnSteps() ? position() : -1;
        if (!pairMemo_.changes({sides[0].photo, sides[1].photo, trace}, {double(step)})) return;
        canvas_->showPair(sides, trace, step);
        ArrayRef counts;
        if (trace && !trace->steps.records.empty())
            counts = arrayOf((step < 0 ? trace->steps.records.back() : trace->steps.records[step]).snapshot,
                             "histogram");
        histogram_->setCounts(session().transfer().read<Vec2i>(counts),
                              step == 0 ? theme::kAccent : theme::kGood);
    }

    void clearPair() {
        canvas_->clear();
        histogram_->setCounts({}, {});
        pairMemo_ = {};
    }

    PairCanvas* canvas_;
    MatchMatrix* matrix_;
    ViewGraph* network_;
    DistanceHistogram* histogram_;
    QLabel* summary_ = nullptr;
    QAction* cut_ = nullptr;
    Fetch<MatchGraph> stored_;
    Fetch<PairTrace> trace_;
    std::shared_ptr<const MatchGraph> graph_ = std::make_shared<MatchGraph>();
    Memo graphMemo_, pairMemo_;
    Vec2i picked_{-1, -1};
};

}  // namespace

AlgorithmView* makeMatchesView(Session& session, const std::string& stage) {
    return new MatchesView(session, stage);
}

}  // namespace maquette
