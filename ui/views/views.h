#pragma once

#include "ui/views/algorithm_view.h"

// One file each. registry.cpp says which stage has which.
namespace maquette {

[[nodiscard]] AlgorithmView* makeKeypointsView(Session& session, const std::string& stage);
[[nodiscard]] AlgorithmView* makeMatchesView(Session& session, const std::string& stage);
[[nodiscard]] AlgorithmView* makeCamerasView(Session& session, const std::string& stage);
[[nodiscard]] AlgorithmView* makeIcpView(Session& session, const std::string& stage);
[[nodiscard]] AlgorithmView* makeObjectView(Session& session, const std::string& stage);
[[nodiscard]] AlgorithmView* makeDepthView(Session& session, const std::string& stage);
[[nodiscard]] AlgorithmView* makeCloudView(Session& session, const std::string& stage);
[[nodiscard]] AlgorithmView* makeMeshView(Session& session, const std::string& stage);
[[nodiscard]] AlgorithmView* makeRefineView(Session& session, const std::string& stage);
[[nodiscard]] AlgorithmView* makeTextureView(Session& session, const std::string& stage);
[[nodiscard]] AlgorithmView* makeAssetView(Session& session, const std::string& stage);
[[nodiscard]] AlgorithmView* makeMapView(Session& session, const std::string& stage);
[[nodiscard]] AlgorithmView* makeSolidView(Session& session, const std::string& stage);
[[nodiscard]] AlgorithmView* makeSplatsView(Session& session, const std::string& stage);

}  // namespace maquette
