// LAMMPS's ave/time, ave/chunk and ave/atom: the mean of another compute over time. A block of
// `repeat` samples, `every` steps apart, ends at each multiple of `interval`. The result is the
// mean of the last `window` blocks, or with 0 of all, and is zero before the first. For each atom
// there is room for one mean only: that of the samples of the present block so far.
#pragma once

#include "parts/compute.hpp"

namespace comd::computes {

class Average : public PartOf<Average, Compute> {
 public:
  static constexpr const char* key = "average";

  OwnedPart of;
  std::int64_t every = 1, repeat = 1;
  std::int64_t interval = 0;  // by default `every` times `repeat`
  std::int64_t window = 1;

  struct Recall {
    int slot, width;

    COMD_INLINE std::array<double, 3 * mostMemories> operator()(const Atom& atom) const {
      std::array<double, 3 * mostMemories> values{};
      for (int k = 0; k < width; ++k) values[k] = atom.memory(slot + k / 3)[k % 3];
      return values;
    }
  };
  using Actions = TypeList<Recall>;

  Fields parameters() override {
    return {{"of", &of},
            {"every", &every},
            {"repeat", &repeat},
            {"interval", &interval},
            {"window", &window}};
  }
  Fields state() override {
    return {{"samples", &samples_},
            {"blocks", &blocks_},
            {"block", &block_},
            {"means", &means_},
            {"atom_width", &atomWidth_}};
  }
  Role role() const override {
    return {.isIsotropic = true, .memories = static_cast<int>(atomWidth_ + 2) / 3};
  }
  void checkAmong(Others others) const override {
    constexpr std::int64_t most = 1'000'000'000;
    require(every >= 1 && every <= most && repeat >= 1 && repeat <= most && window >= 0 &&
                window <= 10'000,
            "every and repeat must be from 1 to 10^9, and its window from 0 to 10,000");
    require(period() >= every * repeat && period() % every == 0,
            "its interval must be a multiple of every, and at least every times repeat");
    require(form(others) != Form::ofEachAtom || window == 1, "a mean for each atom has no window");
    require(atoms.hasAll(), "give the atoms to the measurement that it averages");
  }
  void meet(Others others) override {
    if (form(others) == Form::ofEachAtom) atomWidth_ = std::ssize(columns(others));
  }
  Form form(Others others) const override { return sourceOf(of, others).form(others); }
  Names columns(Others others) const override { return sourceOf(of, others).columns(others); }

  /// A block that began before the compute was added is left out.
  std::int64_t nextSample(std::int64_t step) const override {
    const std::int64_t span = (repeat - 1) * every;
    const std::int64_t end = nextMultiple(std::max(step, firstStep + span - 1), period());
    return std::max(end - span, nextMultiple(step, every));
  }

  void sample(Meter& meter) override {
    const Compute& source = sourceOf(of, meter.parts);
    const double share = 1 / static_cast<double>(++samples_);
    if (atomWidth_ > 0) {
      source.tabulate(meter);
      meter.gauges.remember(static_cast<int>(memory), share);
    } else {
      mix(block_, source.sums(meter), share);
    }
    if (samples_ < repeat) return;
    samples_ = 0;
    blocks_ += 1;
    if (window == 0) {
      mix(means_, block_, 1 / static_cast<double>(blocks_));
    } else {
      if (blocks_ > window) means_.erase(means_.begin(), means_.begin() + std::ssize(block_));
      means_.insert(means_.end(), block_.begin(), block_.end());
    }
    block_.assign(block_.size(), 0);
  }

  void tabulate(Meter& meter) const override {
    const auto width = static_cast<int>(atomWidth_);
    meter.tabulate({}, Recall{static_cast<int>(memory), width}, width);
  }

  std::vector<double> sums(Meter& meter) const override {
    if (blocks_ == 0) return std::vector<double>(sourceOf(of, meter.parts).sums(meter).size());
    std::vector<double> mean(block_.size());
    const auto kept = static_cast<double>(means_.size()) / static_cast<double>(mean.size());
    for (std::size_t k = 0; k < means_.size(); ++k) mean[k % mean.size()] += means_[k] / kept;
    return mean;
  }
  std::vector<double> values(std::vector<double> sums, Others others) const override {
    return sourceOf(of, others).values(std::move(sums), others);
  }

 private:
  std::int64_t period() const { return interval != 0 ? interval : every * repeat; }

  static void mix(std::vector<double>& mean, const std::vector<double>& more, double share) {
    mean.resize(more.size());
    for (std::size_t k = 0; k < mean.size(); ++k) mean[k] += (more[k] - mean[k]) * share;
  }

  std::int64_t samples_ = 0, blocks_ = 0;
  std::vector<double> block_;  // its mean so far
  std::vector<double> means_;  // of the blocks in the window, one after the other
  std::int64_t atomWidth_ = 0;
};

}  // namespace comd::computes
