#pragma once

#include "runtime/text/ProtectedText.h"
#include "runtime/text/Quantities.h"

namespace heddle::runtime {

/// The numbers, measures, times and dates of a sentence, which its translation must agree with. It
/// compares meanings, so 13.10 Uhr agrees with 1:10 p.m. and 1,8 m with 6 feet. Where a language
/// has no Notation, it compares the numbers alone.
class Figures {
public:
  /// `sentence` must outlive this.
  Figures(Text sentence, const Notation &source, const Notation &target);

  [[nodiscard]] bool empty() const { return figures.empty(); }
  /// Gives the target's separators to numbers that were copied with the source's, where 1,400 would
  /// otherwise become one and two fifths.
  void mendSeparators(std::u32string &translation) const;
  /// The figures that `translation` lacks or has changed, each as the target language writes it.
  [[nodiscard]] std::vector<Substitution> changedIn(Text translation) const;

private:
  /// All that a translation says in figures.
  struct Offer {
    Text translation;
    std::vector<Reading> readings;
    std::vector<int> scales;
  };

  [[nodiscard]] bool comparesMeanings() const { return source.isKnown() && target.isKnown(); }
  [[nodiscard]] Offer offerOf(Text translation) const;
  [[nodiscard]] bool isKept(const Quantity &figure, const Offer &offer) const;
  [[nodiscard]] bool isContradicted(const Quantity &figure, const Offer &offer) const;
  [[nodiscard]] bool isOffered(const Reading &reading, const Offer &offer) const;
  [[nodiscard]] bool mentions(Text translation, const Unit &unit) const;
  [[nodiscard]] std::u32string spell(const Quantity &figure) const;
  [[nodiscard]] std::u32string spellNumeral(const Quantity &figure) const;

  Text sentence;
  const Notation &source, &target;
  std::vector<Quantity> figures;
};

} // namespace heddle::runtime
