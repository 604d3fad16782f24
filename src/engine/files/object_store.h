#pragma once

// S3 and its like as a file system.

#include <map>

#include "engine/files/file_system.h"

namespace firesteel::engine {

// The requests that a store answers. Each waits for its answer, and fails with a formats::FileError. The objects may be
// destroyed on any thread.
class StoreClient {
 public:
  class Object {
   public:
    virtual ~Object() = default;
    virtual std::string read(uint64_t offset, size_t size) = 0;

    uint64_t size = 0;
    std::string version;
  };

  virtual ~StoreClient() = default;

  virtual std::optional<FileInfo> info(const std::string& url) = 0;
  virtual std::vector<FileInfo> list(const std::string& url, bool recursive) = 0;
  virtual std::shared_ptr<Object> open(const std::string& url) = 0;
  virtual std::shared_ptr<formats::ByteSink> create(const std::string& url) = 0;
  virtual void put(const std::string& url, const std::string& bytes) = 0;
  virtual void make_folder(const std::string& url) = 0;
  virtual void move(const FileInfo& file, const std::string& url) = 0;
  virtual void remove(const FileInfo& what) = 0;
};

// Hadoop's settings for file systems, such as fs.s3a.endpoint.
using StoreSettings = std::map<std::string, std::string>;
using ConnectToStores = std::shared_ptr<StoreClient> (*)(StoreSettings settings);

// For the whole process, before its first query. Making a client must be cheap.
void use_store_clients(ConnectToStores connect);

std::shared_ptr<FileSystem> object_stores(const plan::Settings& settings, const Cancellation& cancellation);

}  // namespace firesteel::engine
