// PostgreSQL's lists and nodes, for C++.
#pragma once

#include <ranges>
#include <span>

#include "pg/postgres.hpp"

extern "C" {
#include <nodes/nodeFuncs.h>
}

namespace itemsets::pg {

// For a range-for loop over a List of pointers, which must not grow meanwhile.
template <class T>
auto each(const List* list) {
  return std::span(list == NIL ? nullptr : list->elements, list_length(list)) |
         std::views::transform([](ListCell cell) { return static_cast<T*>(cell.ptr_value); });
}

inline auto each_oid(const List* list) {
  return std::span(list == NIL ? nullptr : list->elements, list_length(list)) |
         std::views::transform(&ListCell::oid_value);
}

template <class T>
T* copy_of(const T* node) {
  return static_cast<T*>(copyObjectImpl(node));
}

template <class T>
Node* as_node(T* node) {
  return reinterpret_cast<Node*>(node);
}

// PostgreSQL 15 declares tree walkers without parameters, later versions with them.
template <class Context>
auto as_walker(bool (*walker)(Node*, Context*)) {
#if PG_VERSION_NUM >= 160000
  using Walker = bool (*)(Node*, void*);
#else
  using Walker = bool (*)();
#endif
  return reinterpret_cast<Walker>(reinterpret_cast<void (*)()>(walker));
}

}  // namespace itemsets::pg
