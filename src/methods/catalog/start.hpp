// A back end includes this once, and so compiles the time loop for every method.
#pragma once

#include <stdexcept>

#include "engine/minimizer.hpp"
#include "engine/time_loop.hpp"
#include "methods/catalog/method_list.hpp"

namespace comd {

template <Backend B, class First, class... Others>
std::unique_ptr<Dynamics> startMethod(B& backend, const RunSetup& setup,
                                      std::unique_ptr<PairEngine> engine, HaloTransport* transport,
                                      MethodList<First, Others...> /*candidates*/) {
  if (setup.method.minimize)
    return std::make_unique<Minimizer<B>>(backend, setup, std::move(engine), transport);
  if (setup.method.key == First::key)
    return std::make_unique<TimeLoop<B, First>>(backend, setup, std::move(engine), transport);
  if constexpr (sizeof...(Others) > 0) {
    return startMethod(backend, setup, std::move(engine), transport, MethodList<Others...>{});
  } else {
    throw std::logic_error("there is no method " + setup.method.key);
  }
}

}  // namespace comd
