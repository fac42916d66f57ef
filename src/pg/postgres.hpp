// Include this after the core's and the standard library's headers, and before any other of PostgreSQL's.
#pragma once

// A server without translations defines gettext as a macro, which breaks this header if <format> brings it
// later.
#include <libintl.h>

extern "C" {
#include <postgres.h>
// postgres.h comes first.
#include <catalog/pg_type.h>
#include <fmgr.h>
#include <miscadmin.h>
#if PG_VERSION_NUM >= 160000
#include <varatt.h>
#endif
}

#if PG_VERSION_NUM < 150000
#error "pg_itemsets needs PostgreSQL 15 or later"
#endif

// Opens the definition of a function that SQL calls.
#define SQL_FUNCTION(name)                                           \
  extern "C" {                                                       \
  _Pragma("GCC visibility push(default)") PG_FUNCTION_INFO_V1(name); \
  _Pragma("GCC visibility pop")                                      \
  }                                                                  \
  extern "C" Datum name(PG_FUNCTION_ARGS)
