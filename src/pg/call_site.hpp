// C++ state that lives as long as a memory context.
#pragma once

#include <new>

#include "pg/boundary.hpp"

namespace itemsets::pg {

// Makes a T that is destroyed with the context, on abort too. Call it inside guard(), before any object
// with a destructor exists.
template <class T, class... Arguments>
T* make_in(MemoryContext context, Arguments&&... arguments) {
  auto* callback =
      static_cast<MemoryContextCallback*>(MemoryContextAlloc(context, sizeof(MemoryContextCallback)));
  void* place = MemoryContextAlloc(context, sizeof(T));
  T* object = new (place) T(std::forward<Arguments>(arguments)...);
  callback->func = [](void* erased) { static_cast<T*>(erased)->~T(); };
  callback->arg = object;
  MemoryContextRegisterResetCallback(context, callback);
  return object;
}

// What one place in one query keeps from call to call. Call it outside guard().
template <class T>
T& call_site_state(FunctionCallInfo fcinfo) {
  FmgrInfo* site = fcinfo->flinfo;
  if (site->fn_extra == nullptr) site->fn_extra = guard([&] { return make_in<T>(site->fn_mcxt); });
  return *static_cast<T*>(site->fn_extra);
}

}  // namespace itemsets::pg
