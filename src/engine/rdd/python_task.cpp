#include "engine/rdd/python_task.h"

namespace firesteel::engine::rdd {
namespace {

using workers::Message;
using workers::Tag;

// Read by python/firesteel/worker/rdds.py.
Message describe(const std::vector<Step>& steps, const Task& task) {
  Message message{
      Tag::RddTask,
      {std::to_string(task.stage), std::to_string(task.id), std::to_string(task.partition), task.job.properties()}};
  for (const Step& step : steps) {
    message.parts.push_back(std::to_string(step.partition));
    message.parts.push_back(*step.command);
  }
  return message;
}

}  // namespace

Stream run_in_worker(Pipeline pipeline, const Task& task) {
  if (pipeline.steps.empty()) return std::move(pipeline.source);
  const auto worker = std::make_shared<workers::Conversation>(task.job.context().workers, "", task.cancellation);
  worker->start(describe(pipeline.steps, task));
  return [worker, source = std::move(pipeline.source)] { return worker->next_in_dialogue(source); };
}

}  // namespace firesteel::engine::rdd
