#include "setup/location.hpp"

#include <fmt/format.h>

#include "parallel/node.hpp"

namespace comd {

Location Location::here() {
  return {.rank = Communicator::world().rank(), .host = hostName(), .cores = allowedCores()};
}

std::string Location::device() const {
  return model.empty() || uuid.empty() ? model + uuid : fmt::format("{} ({})", model, uuid);
}

std::string Location::name() const {
  return fmt::format("rank {} on {}{}{}", rank, host, device().empty() ? "" : ", ", device());
}

std::string inBrief(const std::vector<std::string>& names) {
  constexpr std::size_t most = 4;
  std::string text;
  for (std::size_t k = 0; k < std::min(most, names.size()); ++k)
    text += (k > 0 ? "; " : "") + names[k];
  return names.size() > most ? fmt::format("{}; and {} more", text, names.size() - most) : text;
}

}  // namespace comd
