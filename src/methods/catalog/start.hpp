// A back end includes this once, and so compiles the time loop for every method.
#pragma once

#include <stdexcept>

#include "engine/fix_loop.hpp"
#include "engine/live_dynamics.hpp"
#include "engine/minimizer.hpp"
#include "engine/time_loop.hpp"
#include "methods/catalog/method_list.hpp"

namespace comd {

template <Backend B, class... Methods>
std::unique_ptr<Stepper> makeStepper(Engine<B>& engine, MethodList<Methods...> /*candidates*/) {
  const Settings& settings = engine.setup.settings;
  if (settings.minimize) return std::make_unique<Minimizer<B>>(engine);
  if (settings.needs.hasFixes) return std::make_unique<FixLoop<B>>(engine);
  std::unique_ptr<Stepper> loop;
  ((settings.thermostat == Methods::key ? loop.reset(new TimeLoop<B, Methods>(engine)) : void()),
   ...);
  if (!loop) throw std::logic_error("there is no method " + settings.thermostat);
  return loop;
}

template <Backend B>
std::unique_ptr<Dynamics> makeDynamicsOn(B& backend, const RunSetup& setup,
                                         HaloTransport* transport) {
  return std::make_unique<LiveDynamics<B>>(backend, setup, transport, [](Engine<B>& engine) {
    return makeStepper(engine, AllMethods{});
  });
}

}  // namespace comd
