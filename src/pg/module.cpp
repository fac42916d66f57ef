#include "pg/boundary.hpp"
#include "pg/settings.hpp"

#pragma GCC visibility push(default)
extern "C" {

PG_MODULE_MAGIC;

void _PG_init() {  // NOLINT(bugprone-reserved-identifier): PostgreSQL's name
  itemsets::pg::connect_interrupts();
  itemsets::pg::define_settings();
}
}
#pragma GCC visibility pop
