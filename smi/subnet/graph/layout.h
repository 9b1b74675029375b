// Places a picture's boxes. Graphviz would keep neither their order nor to the width of a screen.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace madrigal::internal {

struct Box {
  std::string table{};
  uint32_t tier = 0;
  double width = 0;
  double height = 0;
  std::vector<size_t> neighbors{};  // The boxes that it is cabled to, in order.
  // Of its middle. Up is positive.
  double x = 0;
  double y = 0;
};

struct Extent {
  double width = 0;
  double height = 0;
};

enum class Shape : uint8_t {
  kTiers,   // A row for each tier, in the order given.
  kPods,    // The same, but with each box above its neighbours.
  kFolded,  // Half of the pods hang upside down above the cores, which halves the width.
  kCircle,  // For one tier, with neighbours side by side.
};

// Rows stand closer together if that keeps them within `height_max`.
Extent Place(std::vector<Box>& boxes, Shape shape, double height_max);

// The four points of a Bezier curve between placed boxes, as Graphviz's `pos` takes them.
std::string CurveBetween(const Box& one, const Box& other, Shape shape);

}  // namespace madrigal::internal
