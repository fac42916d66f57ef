// Keeps a superuser's setting in force although the library is not preloaded.
//
// Until the library loads, the server keeps one unchecked value of each of its settings, and a role's
// connection options overwrite the superuser's. Loading refuses that value, and leaves the built-in default.
#pragma once

namespace itemsets::pg {

// Whether anyone has given a value to a setting that is not defined yet.
bool was_set_before_loading(const char* name);

// Applies again what the configuration files, the server's command line, ALTER DATABASE and ALTER ROLE say.
void restore_configured_value(const char* name);

}  // namespace itemsets::pg
