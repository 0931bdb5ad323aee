#include "backend/halo_trial.hpp"

#include "parallel/node.hpp"
#include "support/errors.hpp"

namespace comd {

void tryTogether(HaloTransport& transport, const Communicator& ranks,
                 const std::function<void()>& work) {
  const auto here = [&](const std::exception& error) {
    return fmt::format("{} (rank {} on {})", error.what(), ranks.rank(), hostName());
  };
  std::string cause, effect;
  try {
    work();
  } catch (const InputError& error) {
    cause = error.what();
  } catch (const HaloIsLate& late) {
    effect = here(late);
  } catch (const std::runtime_error& error) {
    cause = here(error);
  }
  if (ranks.max(cause.size() + effect.size()) == 0) return;
  transport.abandon();
  cause = ranks.firstNonEmpty(cause);
  throw InputError("{}", cause.empty() ? ranks.firstNonEmpty(effect) : cause);
}

}  // namespace comd
