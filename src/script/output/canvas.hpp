// Draws balls, on any number of ranks.
#pragma once

#include <algorithm>
#include <cmath>

#include "parallel/communicator.hpp"
#include "script/model/cell.hpp"

namespace comd::script {

/// Seen from far away. Each pixel has its nearness above its colour, so the largest is the one in
/// sight, in whatever order the balls come.
class Canvas {
 public:
  std::int64_t width, height;
  Vec3 center, right, up, toEye;  // the last three in pixels for each Å
  std::vector<std::uint64_t> pixels = std::vector<std::uint64_t>(width * height);

  void addBall(const Vec3& place, double diameter, const Vec3& color) {
    const Vec3 arm = place - center;
    const double x = dot(arm, right) + 0.5 * static_cast<double>(width),
                 y = 0.5 * static_cast<double>(height) - dot(arm, up);
    const double radius = std::max(0.71, diameter / 2 * lengthOf(up));
    const auto within = [](double at, std::int64_t size) {
      return static_cast<std::int64_t>(std::fmin(std::fmax(at, 0), static_cast<double>(size)));
    };
    for (std::int64_t row = within(y - radius, height); row < within(y + radius + 1, height);
         ++row) {
      for (std::int64_t column = within(x - radius, width); column < within(x + radius + 1, width);
           ++column) {
        const double dx = (static_cast<double>(column) + 0.5 - x) / radius,
                     dy = (static_cast<double>(row) + 0.5 - y) / radius;
        if (!(dx * dx + dy * dy <= 1)) continue;
        const double bulge = std::sqrt(1 - dx * dx - dy * dy),
                     light = 0.25 + 0.75 * std::max(0.0, 0.87 * bulge - 0.35 * (dx + dy));
        const auto nearness = static_cast<std::uint64_t>(
            within(0x1p39 + 256 * (dot(arm, toEye) + bulge * radius), (1LL << 40) - 2) + 1);
        std::uint64_t& pixel = pixels[row * width + column];
        pixel = std::max(pixel, nearness << 24 | packed(color * light));
      }
    }
  }

  void addBox(const Cell& cell, double thickness, const Vec3& color) {
    const std::int64_t balls = 2 * (width + height);
    for (int edge = 0; edge < 12; ++edge) {
      Vec3 at;
      at[(edge + 1) % 3] = edge / 3 % 2 == 0 ? 0 : 1;
      at[(edge + 2) % 3] = edge < 6 ? 0 : 1;
      for (std::int64_t k = 0; k <= balls; ++k) {
        at[edge % 3] = static_cast<double>(k) / static_cast<double>(balls);
        addBall(cell.placeAt(at), thickness, color);
      }
    }
  }

  /// Red, green and blue of each pixel, on the first rank.
  std::string bytes(const Vec3& background, const Communicator& ranks) {
    std::map<int, std::vector<std::array<std::uint64_t, 2>>> painted;
    for (std::size_t k = 0; k < pixels.size() && !ranks.isRoot(); ++k) {
      if (pixels[k] != 0) painted[0].push_back({k, pixels[k]});
    }
    for (const auto& [k, pixel] : ranks.route(painted)) pixels[k] = std::max(pixels[k], pixel);
    std::string all;
    for (const std::uint64_t pixel : pixels) {
      for (const int shift : {16, 8, 0})
        all += static_cast<char>((pixel != 0 ? pixel : packed(background)) >> shift);
    }
    return all;
  }

 private:
  static std::uint64_t packed(const Vec3& color) {
    std::uint64_t bits = 0;
    for (int k = 0; k < 3; ++k)
      bits = bits << 8 | std::lround(255 * std::clamp(color[k], 0.0, 1.0));
    return bits;
  }
};

}  // namespace comd::script
