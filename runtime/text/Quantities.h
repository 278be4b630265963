#pragma once

#include "runtime/text/Notation.h"

#include <string>
#include <vector>

namespace heddle::runtime {

/// An exact number of any length: `digits` times ten to the `exponent`.
struct Decimal {
  /// From ASCII digits. Equal numbers get equal members.
  static Decimal of(std::string digits, int exponent = 0);
  static Decimal of(int value) { return of(std::to_string(value)); }

  [[nodiscard]] double approximate() const;
  bool operator==(const Decimal &) const = default;

  /// Without zeros at either end.
  std::string digits;
  int exponent = 0;
};

/// One thing that a stretch of text can mean.
struct Reading {
  /// A time's value is in minutes from midnight, and a date's is YYMMDD.
  enum class Kind : std::uint8_t { Number, Time, Month, Date };

  Kind kind = Kind::Number;
  Decimal value;
  const Unit *unit = nullptr;
  bool isNegative = false;
};

/// A number with its scale and unit, a time, a month or a date, as a sentence has it.
struct Quantity {
  enum class Form : std::uint8_t {
    Number,
    /// A number in words.
    Word,
    /// Digits that make no one number, such as a version or a date that could be in either order.
    Code,
    Time,
    Month,
    Date,
  };

  Form form = Form::Number;
  /// All of it, as a view into the sentence.
  Text text;
  /// Its digits with their separators, or its word; also a view.
  Text numeral;
  /// Several if it is ambiguous, as "pounds" is.
  std::vector<Reading> readings = {};
  /// What it is made of, such as a date's day and month, which a translation may give one by one.
  std::vector<Reading> parts = {};
  /// The power of ten of a word such as "million", and the unit, where they are certain.
  int scale = 0;
  const Unit *unit = nullptr;
  /// How the unit is written, if by a symbol that follows the number, with the space before it.
  Text symbol = {};
  /// Whether a time says which half of the day it is in, as 7 p.m. does and 7:00 does not.
  bool tellsHalfOfDay = false;
};

/// The quantities of `sentence`, in order.
std::vector<Quantity> readQuantities(Text sentence, const Notation &notation);

} // namespace heddle::runtime
