// Words such as c_ID[2], by which a script points to the results of computes, fixes and variables.
#pragma once

#include "script/model/model.hpp"

namespace comd::script {

/// Such as c_ID, f_ID[2] or v_name.
bool isReference(std::string_view name);
/// Of one reference or keyword: whether it has a value for each atom.
bool isOfAtoms(Model& model, const Formula& formula);

/// The compute or fix that c_ID or f_ID names.
Quantity& quantityNamed(Model& model, const std::string& name);

/// The compute or fix behind a formula that is only c_ID or f_ID, with at most a number as its
/// index, which is else 0.
struct Reference {
  Quantity* quantity = nullptr;
  std::size_t index = 0;

  Reference(Model& model, const Formula& formula);
  bool isExtensive() const { return quantity != nullptr && quantity->isExtensive(index); }
};

/// That of a formula which is only such a column.
std::optional<BackendColumn> backendColumnOf(Model& model, const Formula& formula);

enum class Width { ofVector, ofArray, ofAtoms };
/// The words that follow as long as they are references, or keywords of atoms if that is the
/// width. A word such as c_ID[*] stands for several.
std::vector<Formula> takeReferences(Model& model, Arguments& args, Width width);
/// Likewise, for one word.
std::vector<Formula> expanded(Model& model, const std::string& word, Width width);

}  // namespace comd::script
