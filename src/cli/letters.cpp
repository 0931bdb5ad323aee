#include "cli/letters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "parallel/mailbox.hpp"
#include "support/hash.hpp"

template <>
struct nlohmann::adl_serializer<std::optional<double>> {
  static void to_json(json& to, const std::optional<double>& from) {
    if (from) to = *from;
  }
  static void from_json(const json& from, std::optional<double>& to) {
    if (!from.is_null()) to = from.get<double>();
  }
};

namespace comd {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Location, rank, host, model, uuid, cores, threads)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CardReading, celsius, coreMegahertz, memoryMegahertz, throttles)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Result, trace, complete, repeats, firstRepeat)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TeamRepeat, round, team, result, rate, failure)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Spell, seconds, rate, card)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trial, location, finished, results, repeats, rate, joules,
                                   history, failure, refused, warnings, visibleCards, whyNoCard,
                                   idleCores, rateAlone, errorInTeam, teamRepeats, teamResults,
                                   stranded, lastHeard)

namespace {

std::string sealOf(std::string_view text) { return fmt::format("{:016x}", hashOfBytes(text)); }

}  // namespace

// CBOR is short, and takes text that is not UTF-8.
std::string letterOf(const Trial& trial) {
  std::string letter;
  nlohmann::json::to_cbor(trial, letter);
  return sealOf(letter) + letter;
}

std::optional<Trial> trialIn(std::string_view letter) {
  const std::string_view text = letter.substr(std::min(sealOf("").size(), letter.size()));
  if (!letter.starts_with(sealOf(text))) return {};
  return nlohmann::json::from_cbor(text).get<Trial>();
}

std::vector<Location> gatherLocations(const Location& mine, const Communicator& ranks) {
  Mailbox mailbox(ranks);
  mailbox.send(0, letterOf({.location = mine}));
  std::vector<Location> locations;
  while (ranks.isRoot() && std::ssize(locations) < ranks.size()) {
    const std::optional<std::string> letter = mailbox.receive();
    if (!letter) continue;
    const std::optional<Trial> trial = trialIn(*letter);
    if (!trial) throw std::runtime_error("a message from another rank arrived damaged");
    locations.push_back(trial->location);
  }
  ranks.barrier();
  mailbox.receive();  // sees that this rank's letter has left
  std::ranges::sort(locations, {}, &Location::rank);
  return locations;
}

}  // namespace comd
