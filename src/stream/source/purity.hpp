// What the value of an expression depends on, besides the rows that it reads.
#pragma once

#include <string_view>

#include "stream/backend.hpp"

namespace itemsets::stream {

struct Dependencies {
  const char* refusal;  // why a stream cannot follow it, or nullptr
  bool on_settings;
  bool on_locale;           // or on the text search configuration
  bool on_user_functions;   // and so on the search path
  bool on_function_bodies;  // in SQL or a procedural language
  bool on_user_types;

  bool reads_time_from_text;
  bool names_the_clock;

  void refuse(const char* reason) {
    if (refusal == nullptr) refusal = reason;
  }
};

// Whether its input reads words such as "now".
bool holds_a_time(Oid type);
// Whether a field of the text, which may be a list, a document or SQL, begins with such a word.
bool has_clock_word(std::string_view text);

// A tree walker, for a statement in a function's body.
bool reads_beyond_arguments(Node* node, void* context);

// Notes those of this node, but not of the nodes below it.
void note_dependencies(Node* node, Dependencies* found);

// A function may call any other, or name any enum or schema, without a recorded dependency. So this is a hash
// of all.
uint64 hash_user_objects();

}  // namespace itemsets::stream
