// A stream's work is done as its owner, under settings that no session can change.
#pragma once

#include "stream/definition/stream.hpp"
// The core's headers come before PostgreSQL's.
#include "pg/boundary.hpp"
#include "pg/query.hpp"

extern "C" {
#include <utils/resowner.h>
}

namespace itemsets::stream {

// What to return to. After an error, the abort of the transaction or savepoint does that.
struct Caller {
  Oid role;
  int security_context;
  int settings_level;
};

// From then on, names are looked up in pg_catalog alone.
Caller become(Oid role);
void return_to(const Caller& caller);

// These last until then.
using pg::use_setting;
void use_time_zone(const Definition& definition);
// A setting that this server lacks is passed over, unless it is needed.
void use_locale(const Definition& definition, bool is_needed);

// The path for the user's expressions and functions. No SQL of ours is parsed under it.
const char* search_path_of(const Definition& definition, Oid schema);
// Takes the settings that a stream remembers from this session.
void remember_settings(Definition& definition, Oid schema);

// An error in reading the source may quote its rows.
const char* public_message(const Stream& stream, int sqlstate, const char* message);

Caller become_owner(const Stream& stream);
void hide_values(const Stream& stream, ErrorData* error);

// The rest runs inside guard().

template <class Body>
void as_owner(const Stream& stream, const Body& body) {
  const bool is_owner = pg::call([&] { return stream.is_owned_by(GetUserId()); });
  const Caller caller = pg::call([&] { return become_owner(stream); });
  try {
    body();
  } catch (const pg::BackendError& error) {
    if (!is_owner) pg::call([&] { hide_values(stream, error.data); });
    throw;
  }
  pg::call([&] { return_to(caller); });
}

// The savepoint is always rolled back, which releases its locks, and lets the caller go on after an error.
template <class Body>
void in_savepoint(const Body& body) {
  MemoryContext memory = CurrentMemoryContext;
  ResourceOwner resources = CurrentResourceOwner;
  pg::call([&] {
    BeginInternalSubTransaction(nullptr);
    MemoryContextSwitchTo(memory);
  });
  const auto roll_back = [&] {
    RollbackAndReleaseCurrentSubTransaction();
    MemoryContextSwitchTo(memory);
    CurrentResourceOwner = resources;
  };
  try {
    body();
  } catch (...) {
    pg::call(roll_back);
    throw;
  }
  pg::call(roll_back);
}

// Whether it comes from outside the stream: a cancel, a timeout, a deadlock or a serialization failure.
bool is_interruption(const ErrorData* error);

// Runs the body in a savepoint, and returns the error that ended it unless that is an interruption.
template <class Body>
ErrorData* attempt(const Body& body) {
  try {
    in_savepoint([&] { pg::call([&] { pg::guard(body); }); });
    return nullptr;
  } catch (const pg::BackendError& error) {
    if (is_interruption(error.data)) throw;
    return error.data;
  }
}

}  // namespace itemsets::stream
