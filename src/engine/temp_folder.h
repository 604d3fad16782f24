#pragma once

#include <string>

#include "workers/process.h"

namespace firesteel::engine {

// A folder that only this user can enter. It goes with this object, or else when the next one is made beside it.
class TempFolder {
 public:
  // `parents` is a value of spark.local.dir, whose first folder is used. Empty stands for the system's.
  explicit TempFolder(const std::string& parents);
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
  workers::FileDescriptor lock_;
};

}  // namespace firesteel::engine
