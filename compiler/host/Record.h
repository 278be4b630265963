// Builds the structs of runtime/Program.h as constants, with each field given by its name:
//
//   record<heddle_bytes>(b, field<&heddle_bytes::data>(address), field<&heddle_bytes::size>(size))
//
// The fields may come in any order, as the header decides where they go. If one is missing,
// repeated or of another kind than the header declares, heddle itself does not compile.
#pragma once

#include "compiler/host/HostBuilder.h"

#include <array>
#include <bit>
#include <map>
#include <type_traits>

namespace heddle {

/// A constant of the C type `Struct`.
template <class Struct>
struct Record {
  mlir::Value value;
};

template <auto Member, class Given>
struct RecordField {
  Given given;
};

/// The value of one member: a number, an address, a Record, or a std::array of those.
template <auto Member, class Given>
RecordField<Member, Given> field(Given given) {
  return {given};
}

namespace records {

template <class Struct, class Type>
std::type_identity<Type> declaredType(Type Struct::*);
template <auto Member>
using TypeOf = decltype(declaredType(Member))::type;

template <auto Member, auto... All>
constexpr int occurrences =
    (int{std::is_same_v<RecordField<Member, int>, RecordField<All, int>>} + ...);

template <class Struct, auto Member>
std::ptrdiff_t offsetIn() {
  const Struct sample{};
  return reinterpret_cast<const char *>(&(sample.*Member)) -
         reinterpret_cast<const char *>(&sample);
}

/// `given` as a value of the C type `Type`.
template <class Type, class Given>
mlir::Value valueOf(HostBuilder &b, const Given &given) {
  if constexpr (std::is_array_v<Type>) {
    static_assert(std::tuple_size_v<Given> == std::extent_v<Type>, "the array has another length");
    return b.aggregate(llvm::map_to_vector(given, [&](const auto &element) {
      return valueOf<std::remove_extent_t<Type>>(b, element);
    }));
  } else if constexpr (std::is_pointer_v<Type>) {
    static_assert(std::is_same_v<Given, mlir::Value>, "a pointer needs an address");
    assert(given.getType() == b.pointer);
    return given;
  } else if constexpr (std::is_class_v<Type>) {
    static_assert(std::is_same_v<Given, Record<Type>>, "a struct needs a Record of its type");
    return given.value;
  } else if constexpr (std::is_floating_point_v<Type>) {
    static_assert(std::is_same_v<Given, Type>, "the number is of another type");
    return b.constant(b.i64, std::bit_cast<int64_t>(given));
  } else {
    static_assert(std::is_integral_v<Given> || std::is_enum_v<Given>, "it needs an integer");
    return b.constant(b.getIntegerType(8 * sizeof(Type)), static_cast<int64_t>(given));
  }
}

} // namespace records

template <class Struct, auto... Members, class... Given>
Record<Struct> record(HostBuilder &b, RecordField<Members, Given>... fields) {
  static_assert(((records::occurrences<Members, Members...> == 1) && ...), "a field is repeated");
  static_assert((sizeof(records::TypeOf<Members>) + ...) == sizeof(Struct),
                "a field is missing, or the struct has padding");
  const std::map<std::ptrdiff_t, mlir::Value> byOffset = {
      {records::offsetIn<Struct, Members>(),
       records::valueOf<records::TypeOf<Members>>(b, fields.given)}...};
  return {b.aggregate(llvm::to_vector(llvm::make_second_range(byOffset)))};
}

/// Defines the constant array `name`, with the Record that `describe` gives for each of `items`,
/// and returns its address.
template <class Items, class Describe>
mlir::Value recordArray(HostBuilder &b, llvm::StringRef name, const Items &items,
                        const Describe &describe) {
  b.defineConstant(name, mlir::LLVM::Linkage::Private, [&] {
    return b.aggregate(
        llvm::map_to_vector(items, [&](const auto &item) { return describe(item).value; }));
  });
  return b.addressOf(name);
}

} // namespace heddle
