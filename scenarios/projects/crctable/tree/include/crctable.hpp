#pragma once
#include <cstdint>
#include <utility>

namespace crctable {

//@if wide-index
constexpr int kIndexBits = 20;
//@else
constexpr int kIndexBits = 8;
//@end

template <std::uint32_t Polynomial> constexpr std::uint32_t entry(std::uint32_t value) {
  for (int bit = 0; bit < kIndexBits; bit++) value = value & 1 ? (value >> 1) ^ Polynomial : value >> 1;
  return value;
}

template <std::uint32_t Polynomial, std::size_t... Index> const std::uint32_t *table(std::index_sequence<Index...>) {
  static constexpr std::uint32_t entries[] = {entry<Polynomial>(Index)...};
  return entries;
}

template <std::uint32_t Polynomial> const std::uint32_t *table() {
  return table<Polynomial>(std::make_index_sequence<1 << kIndexBits>());
}

#include "polynomials.inc"

} // namespace crctable
