#include "domain/atom_store.hpp"

#include <stdexcept>

namespace comd {

AtomStore::AtomStore(Device& backend) : backend_(backend) {
  for (const ColumnInfo& column : allColumns()) {
    for (int axis = 0; axis < column.arrays; ++axis)
      arrays_.push_back({Buffer<std::byte>(backend), &column, axis, column.ghosts});
  }
  for (int k = 0, count = static_cast<int>(arrays_.size()); k < count; ++k) {
    const ColumnInfo* column = arrays_[k].column;
    if (!column->isState()) continue;
    const auto canLend = [&](const Array& other) {
      return !other.column->isState() && !other.column->forStress && other.partner < 0 &&
             other.column->width == sizeof(double) && column->width == sizeof(double);
    };
    const auto partner = static_cast<int>(std::ranges::find_if(arrays_, canLend) - arrays_.begin());
    if (partner == std::ssize(arrays_))
      arrays_.push_back({Buffer<std::byte>(backend), column, arrays_[k].axis, false, true});
    arrays_[k].partner = partner;
    arrays_[partner].partner = k;
    arrays_[k].ghosts = arrays_[partner].ghosts = arrays_[k].ghosts || arrays_[partner].ghosts;
  }
}

void AtomStore::use(ColumnSet columns) {
  const ColumnSet before = std::exchange(columns_, columns);
  for (Array& array : arrays_) {
    const Column column = array.column->column;
    if (before.has(column) == columns.has(column)) continue;
    array.memory.release();
    if (!columns.has(column)) continue;
    fit(array, 0);
    array.memory.zeroed(array.memory.capacity());
  }
  updateView();
}

void AtomStore::resize(std::size_t owned, std::size_t ghosts) {
  if (owned + ghosts > mostAtoms)
    throw std::runtime_error("more than 2^31 atoms on one rank: use more ranks");
  const std::size_t keep = std::min(owned, owned_);
  owned_ = owned;
  ghosts_ = ghosts;
  for (Array& array : arrays_) {
    const ColumnInfo& column = *array.column;
    if (column.isState() ? columns_.has(column.column) : !column.forStress)
      fit(array, column.isState() && !array.isSpare ? keep : 0);
  }
  updateView();
}

void AtomStore::makeRoomForStress() {
  for (Array& array : arrays_) {
    if (array.column->forStress) fit(array, 0);
  }
  updateView();
  zero(Column::stressReceipt);
}

void AtomStore::voidReceipts() {
  zero(Column::pairReceipt);
  zero(Column::forceReceipt);
}

AtomView AtomStore::sortTarget() const {
  AtomView target = view_;
  for (const Array& array : arrays_) {
    if (columns_.has(array.column->column) && !array.isSpare)
      array.column->setArray(target, array.axis, arrays_[array.partner].memory.data());
  }
  return target;
}

void AtomStore::adoptSortTarget(std::size_t owned) {
  for (Array& array : arrays_) {
    if (columns_.has(array.column->column) && !array.isSpare)
      array.memory.swapMemory(arrays_[array.partner].memory);
  }
  owned_ = owned;
  updateView();
}

void AtomStore::fit(Array& array, std::size_t keep) const {
  const std::size_t count = std::max<std::size_t>(owned_ + (array.ghosts ? ghosts_ : 0), 1);
  const std::size_t width = array.column->width;
  if (count * width > array.memory.capacity())
    array.memory.reallocate(withSlack(count) * width, keep * width);
}

void AtomStore::zero(Column column) {
  backend_.zero(infoOf(column).arrayIn(view_, 0), owned_ * infoOf(column).width);
}

void AtomStore::updateView() {
  for (const Array& array : arrays_) {
    if (!array.isSpare) array.column->setArray(view_, array.axis, array.memory.data());
  }
}

}  // namespace comd
