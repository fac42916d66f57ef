// Telling the user, while a search still runs, what would shorten it.
#pragma once

namespace itemsets::pg {

// If it lives for longer than itemsets.notice_after, the next checkpoint of the backend's own thread sends a
// notice. A statement gets one at most. For use inside guard(), and around no other such object.
class SlowSearchNotice {
 public:
  SlowSearchNotice();
  ~SlowSearchNotice();
  SlowSearchNotice(const SlowSearchNotice&) = delete;
  SlowSearchNotice& operator=(const SlowSearchNotice&) = delete;

  // Backend code.
  static void send_if_due();
};

}  // namespace itemsets::pg
