#pragma once

#include <QWidget>
#include <functional>
#include <set>

#include "ui/render/layer.h"

class QPainter;

namespace maquette {

class GlSurface;
struct Frame;

/// Takes over the left button of a canvas; the other buttons and the wheel still move the view.
class CanvasTool {
public:
    virtual ~CanvasTool() = default;
    /// False leaves this drag to the view.
    virtual bool press(const QMouseEvent&) { return false; }
    virtual void drag(QPointF) {}
    virtual void release(QPointF) {}
    /// The left button went down and up in one place, and `press` had declined it.
    virtual void click(QPointF) {}
    virtual void hover(QPointF) {}
    virtual void paint(QPainter&) {}
};

/// Draws named layers with OpenGL, in the order in which they were first set, and their legends.
class Canvas : public QWidget {
public:
    explicit Canvas(Transfer& transfer);
    ~Canvas() override;

    /// The name is what the user sees in the list of layers.
    template <class L>
    void setLayer(const QString& name, L layer) {
        replaceLayer(name, std::make_shared<const L>(std::move(layer)));
    }
    void removeLayer(const QString& name) { replaceLayer(name, nullptr); }
    void clearLayers();
    /// Null if there is none.
    [[nodiscard]] const Layer* layer(const QString& name) const;
    [[nodiscard]] QStringList layerNames() const;
    /// The choice is kept by name, for later layers too.
    void setLayerVisible(const QString& name, bool isVisible);
    [[nodiscard]] bool isLayerVisible(const QString& name) const { return !hidden_.contains(name); }

    /// Shown in the middle while there is no layer.
    void setPlaceholder(const QString& text);
    /// The tool must outlive its use; null gives the left button back.
    void setTool(CanvasTool* tool);
    /// Draws the layers and the overlay again, soon.
    void update();
    /// The layers alone, drawn now. Null unless the canvas is on show.
    [[nodiscard]] QImage grabFramebuffer();
    /// Repaints `paintOverlay` and the tool without drawing the layers again.
    void updateOverlay() { overlay_->update(); }
    /// Shows all there is, and goes on doing so as layers change until the user moves the view.
    virtual void fit() = 0;

    /// Positions are in the widget's coordinates.
    std::function<void(QPointF)> onClick, onDoubleClick, onHover;
    std::function<void(QPainter&)> paintOverlay;

protected:
    [[nodiscard]] Transfer& transfer() const { return transfer_; }
    /// Null unless the canvas is on show.
    [[nodiscard]] GlSurface* surface() const { return surface_; }
    [[nodiscard]] std::vector<const Layer*> visibleLayers() const;
    [[nodiscard]] Frame emptyFrame() const;

    virtual void drawFrame(Renderer& renderer) = 0;
    virtual void paintDecorations(QPainter&) {}
    virtual void layersChanged() {}
    virtual void beginDrag(QPointF) {}
    virtual void dragView(QPointF shift, const QMouseEvent& event) = 0;
    virtual void zoomView(QPointF position, float factor) = 0;
    virtual void clicked(QPointF position);

    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    enum class Drag { None, Undecided, View, Tool };

    void replaceLayer(const QString& name, std::shared_ptr<const Layer> layer);
    void paintOverlayWidget();

    Transfer& transfer_;
    GlSurface* surface_ = nullptr;
    std::vector<std::pair<QString, std::shared_ptr<const Layer>>> layers_;
    std::set<QString> hidden_;
    QString placeholder_;
    QWidget* overlay_;
    CanvasTool* tool_ = nullptr;
    Drag drag_ = Drag::None;
    QPointF lastPosition_;
};

/// Asks for OpenGL 3.3 core. Call it before the application is made.
void requestOpenGl();
/// Whether the display provides what `requestOpenGl` asked for.
[[nodiscard]] bool hasOpenGl();

}  // namespace maquette
