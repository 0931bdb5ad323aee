#include "cli/letters.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "parallel/mailbox.hpp"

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

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Seat, rank, host, model, uuid, cores, threads)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CardReading, celsius, coreMegahertz, memoryMegahertz, throttles)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Result, trace, complete, repeats, firstRepeat)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Spell, seconds, rate, card)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trial, seat, finished, results, repeats, rate, joules, history,
                                   failure, refused, warnings, visibleCards, whyNoCard, idleCores)

// CBOR is short, and takes text that is not UTF-8.
std::string letterOf(const Trial& trial) {
  std::string letter;
  nlohmann::json::to_cbor(trial, letter);
  return letter;
}

Trial trialIn(const std::string& letter) { return nlohmann::json::from_cbor(letter).get<Trial>(); }

std::vector<Seat> gatherSeats(const Seat& mine, const Communicator& ranks) {
  Mailbox mailbox(ranks);
  mailbox.send(0, letterOf({.seat = mine}));
  std::vector<Seat> seats;
  while (ranks.isRoot() && std::ssize(seats) < ranks.size()) {
    if (const auto letter = mailbox.receive()) seats.push_back(trialIn(*letter).seat);
  }
  ranks.barrier();
  mailbox.receive();  // sees that this rank's letter has left
  std::ranges::sort(seats, {}, &Seat::rank);
  return seats;
}

}  // namespace comd
