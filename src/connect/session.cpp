#include "connect/session.h"

#include <filesystem>
#include <utility>

namespace firesteel::connect {
namespace {

Error stopped() { return {ErrorKind::Execution, "NO_ACTIVE_SESSION", "The Spark session has been stopped."}; }

// The warehouse stays where it is when the program changes its directory.
plan::Settings with_absolute_warehouse(plan::Settings settings) {
  const std::string key = "spark.sql.warehouse.dir";
  std::string folder = settings.get(key).value_or("spark-warehouse");
  if (folder.find(':') >= folder.find('/'))
    folder = "file:" + std::filesystem::absolute(folder).lexically_normal().string();
  settings.set(key, folder);
  return settings;
}

}  // namespace

Session::Session(std::unique_ptr<Backend> backend, const plan::Settings& settings)
    : backend_(std::move(backend)),
      initial_settings_(with_absolute_warehouse(settings)),
      settings_(initial_settings_) {}

plan::Settings Session::settings() const {
  const std::scoped_lock lock(mutex_);
  return settings_;
}

void Session::change_settings(const std::function<void(plan::Settings&)>& change) {
  const std::scoped_lock lock(mutex_);
  plan::Settings changed = settings_;
  change(changed);
  for (const char* key : {"spark.master", "spark.default.parallelism", "spark.driver.extraJavaOptions"}) {
    changed.unset(key);
    if (initial_settings_.explicit_values().contains(key)) changed.set(key, *initial_settings_.get(key));
  }
  settings_ = with_absolute_warehouse(std::move(changed));
}

std::string Session::add_frame(plan::PlanPtr plan) {
  const std::scoped_lock lock(mutex_);
  return frames_.emplace(std::to_string(++frames_made_), std::move(plan)).first->first;
}

plan::PlanPtr Session::find_frame(const std::string& id) const {
  const std::scoped_lock lock(mutex_);
  const auto frame = frames_.find(id);
  if (frame == frames_.end()) throw invalid_message("it names a DataFrame that this session does not have");
  return frame->second;
}

bool Session::release_frame(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  auto frame = frames_.extract(id);
  return !frame.empty() && released_.emplace_back(std::move(frame.mapped())).use_count() == 1;
}

void Session::drop_released() {
  std::vector<plan::PlanPtr> plans;
  const std::scoped_lock lock(mutex_);
  plans.swap(released_);
}

void Session::add_blob(const std::string& hash, std::string bytes) {
  const std::scoped_lock lock(mutex_);
  blobs_.emplace(hash, std::move(bytes));
}

std::string_view Session::find_blob(const std::string& hash) const {
  const std::scoped_lock lock(mutex_);
  const auto blob = blobs_.find(hash);
  if (blob == blobs_.end()) throw invalid_message("it names local data that this session does not have");
  return blob->second;
}

std::vector<std::string> Session::interrupt(const std::function<bool(const Labels&)>& is_meant) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> ids;
  for (Running& running : running_) {
    if (running.labels.id.empty() || !is_meant(running.labels)) continue;
    running.operation.cancel();
    ids.push_back(running.labels.id);
  }
  return ids;
}

void Session::close() {
  std::unique_lock lock(mutex_);
  closed_ = true;
  for (Running& running : running_) running.operation.cancel();
  call_ended_.wait(lock, [this] { return running_.empty(); });
  // A plan may hold an RDD that holds a Frame, whose end takes the lock.
  const auto dropped = std::tuple(std::exchange(frames_, {}), std::exchange(released_, {}), std::move(backend_));
  lock.unlock();
}

Call::Call(Session& session, Operation& operation, const Document& document, Session::Labels labels)
    : session_(session),
      document_(document),
      request_{session.settings(), operation.cancellation()},
      scope_{request_.settings,
             [this](const std::string& id) { return session_.find_frame(id); },
             [this](const ast::RelationPtr& relation) { return backend().analyze(relation, request_); },
             [this](const ast::RelationPtr& relation) { return schema(backend().analyze(relation, request_)); },
             [this](const ast::RelationPtr& relation, const std::function<void(const Batch&)>& sink) {
               execute(backend().analyze(relation, request_), sink);
             },
             [this](const std::string& hash) { return session_.find_blob(hash); }} {
  session_.drop_released();
  const std::scoped_lock lock(session_.mutex_);
  if (session_.closed_) throw stopped();
  running_ = session_.running_.insert(session_.running_.end(), {operation, std::move(labels)});
}

Call::~Call() {
  const std::scoped_lock lock(session_.mutex_);
  session_.running_.erase(running_);
  session_.call_ended_.notify_all();
}

plan::PlanPtr Call::analyze(const ast::RelationPtr& relation) {
  document_.refuse_unread();
  return backend().analyze(relation, request_);
}

void Call::run(const ast::CatalogCommand& command) {
  document_.refuse_unread();
  catalog().run(command, request_);
}

void Call::run(const ast::Command& command) {
  document_.refuse_unread();
  backend().run(command, request_);
}

}  // namespace firesteel::connect
