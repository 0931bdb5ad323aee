// LAMMPS's chunk/atom bin/1d with ave/chunk: the box is cut into equal slices across one edge, and
// each gets its middle (Å), its number of atoms, their density (1/Å³) and their mean of another
// compute.
#pragma once

#include "parts/compute.hpp"

namespace comd::computes {

class Profile : public PartOf<Profile, Compute> {
 public:
  static constexpr const char* key = "profile";

  std::string axis = "z";
  std::int64_t bins = 20;
  OwnedPart of;  // if any

  Fields parameters() override { return {{"axis", &axis}, {"bins", &bins}, {"of", &of}}; }
  void checkAmong(Others others) const override {
    require(axisNamed(axis) >= 0, "its axis must be x, y or z");
    require(bins >= 1 && bins <= mostBins, "it needs 1 to 100,000 bins");
    require(of.get() == nullptr || sourceOf(of, others).form(others) == Form::ofEachAtom,
            "it needs a measurement of each atom");
  }
  Form form(Others /*others*/) const override { return Form::table; }
  Names columns(Others others) const override {
    Names names{"position", "count", "density"};
    if (of.get() == nullptr) return names;
    for (const std::string& column : sourceOf(of, others).columns(others))
      names.push_back(column.empty() ? "mean" : column);
    return names;
  }

  std::vector<double> sums(Meter& meter) const override {
    if (of.get() != nullptr) sourceOf(of, meter.parts).tabulate(meter);
    if (of.get() == nullptr) meter.tabulate(atoms, ReadHeat{}, 0);
    const std::size_t width = columns(meter.parts).size() - 3;
    for (std::size_t k = 0; k < width; ++k) meter.summarize(atoms, k);  // which tries their range

    const Outline& box = meter.outline;
    const Slices slices{axisNamed(axis), static_cast<int>(bins), box.corner, inverse(box.cell)};
    const std::vector<WideSum> found = meter.gauges.sumInSlices(meter.selecting(atoms), slices);
    std::vector<double> rows;
    for (int slice = 0; slice < slices.count; ++slice) {
      const WideSum* own = &found[slice * (1 + width)];
      const double middle =
          box.corner[slices.axis] + box.cell[slices.axis] * (slice + 0.5) / slices.count;
      rows.insert(rows.end(), {middle, own->value(), own->value() * slices.count / box.volume()});
      for (std::size_t k = 1; k <= width; ++k) rows.push_back(own[k].value());
    }
    return rows;
  }

  /// So in a mean over time, each atom of each sample counts alike.
  std::vector<double> values(std::vector<double> rows, Others others) const override {
    const std::size_t width = columns(others).size();
    for (std::size_t k = 0; k < rows.size(); ++k) {
      const double count = rows[k - k % width + 1];
      if (k % width >= 3 && count > 0) rows[k] /= count;
    }
    return rows;
  }
};

}  // namespace comd::computes
