// stream_recommend.
#include "core/stream/suggestions.hpp"
#include "stream/compute/read.hpp"
// The core's headers come before PostgreSQL's.
#include "pg/recommend.hpp"
#include "pg/rows.hpp"
#include "stream/functions/group_argument.hpp"

namespace itemsets::stream {
namespace {

void require_partners(const Stream& stream, const View& partners) {
  const std::optional<Oid> view = views_of(stream).ids[partners.place];
  if (!view)
    ereport(
        ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
        errmsg("stream \"%s\" has no view of partners", stream.name),
        errhint(
            "Add 'partners' to its views, as in alter_stream(..., views => '{top_k,bundles,partners}')."));
  const AclResult right = pg_class_aclcheck(*view, GetUserId(), ACL_SELECT);
  if (right != ACLCHECK_OK) aclcheck_error(right, OBJECT_VIEW, get_rel_name(*view));
}

}  // namespace

SQL_FUNCTION(itemsets_stream_recommend) {
  enum { name_arg, cart_arg, group_key_arg = cart_arg + 5 };
  pg::start_rows(fcinfo);
  const Stream stream = open_stream(existing_anchor(fcinfo->args[name_arg]), AccessShareLock);
  const View& partners = *view_ending("partners");
  require_partners(stream, partners);
  require(!PG_ARGISNULL(group_key_arg) || lines_of(stream.lines_view()).group_key == nullptr,
          psprintf("stream \"%s\" has groups, so group_key must be given", stream.name));
  pg::guard([&] {
    const CallMemory memory(CallMemory::Use::reading);
    const CartRequest cart = pg::cart_request(fcinfo, cart_arg);
    const GroupKey group = group_argument(stream, fcinfo->args[group_key_arg]).value_or(GroupKey());
    as_owner(stream, [&] {
      with_last_answers(stream, partners, group, [&](const Store& store) {
        KeptCatalogue& kept = kept_groups().use(hash_of(uint64_t{stream.id}, id_of(group))).catalogue;
        const Vector<Suggestion> suggestions = suggest(store, id_of(group), kept, cart);
        pg::add_suggestion_rows(fcinfo, kept.catalogue.names, suggestions);
      });
    });
  });
  PG_RETURN_VOID();
}

}  // namespace itemsets::stream
