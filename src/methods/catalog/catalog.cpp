#include "methods/catalog/catalog.hpp"

#include "methods/catalog/method_list.hpp"

namespace comd {
namespace {

template <class... Methods>
std::map<std::string, MethodInfo> catalogOf(MethodList<Methods...> /*list*/) {
  return {{Methods::key,
           {Methods::name, Methods::holdsTemperature, Methods::replay, motionEvery<Methods>}}...,
          {noseHoover, {"Nose-Hoover chains", true, nullptr, motionEvery<void>}}};
}

}  // namespace

const std::map<std::string, MethodInfo>& methodCatalog() {
  static const std::map<std::string, MethodInfo> catalog = catalogOf(AllMethods{});
  return catalog;
}

}  // namespace comd
