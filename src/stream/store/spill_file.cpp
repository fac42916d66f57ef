#include "stream/store/spill_file.hpp"

extern "C" {
#include <utils/wait_event.h>
}

namespace itemsets::stream {

SpillFile::~SpillFile() {
  try {
    if (file_) pg::call([&] { FileClose(*file_); });
  } catch (const pg::BackendError&) {  // NOLINT(bugprone-empty-catch): the process removes it as it ends
  }
}

uint64_t SpillFile::write(ByteSpan bytes) {
  pg::call([&] {
    if (!file_) file_ = OpenTemporaryFile(true);
    char* data = const_cast<char*>(as_text(bytes).data());
    if (std::cmp_not_equal(FileWrite(*file_, data, bytes.size(), size_, WAIT_EVENT_BUFFILE_WRITE),
                           bytes.size()))
      ereport(ERROR, errcode_for_file_access(),
              errmsg("could not write to file \"%s\": %m", FilePathName(*file_)));
  });
  return std::exchange(size_, size_ + bytes.size());
}

Bytes SpillFile::read(uint64_t place, size_t size) {
  Bytes bytes(size);
  pg::call([&, file = file_.value_or(-1)] {
    if (std::cmp_not_equal(
            FileRead(file, reinterpret_cast<char*>(bytes.data()), size, place, WAIT_EVENT_BUFFILE_READ),
            size))
      ereport(ERROR, errcode_for_file_access(), errmsg("could not read file \"%s\": %m", FilePathName(file)));
  });
  return bytes;
}

}  // namespace itemsets::stream
