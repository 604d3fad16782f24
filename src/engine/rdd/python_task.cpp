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

class PythonTask {
 public:
  PythonTask(Pipeline pipeline, const Task& task)
      : source_(std::move(pipeline.source)), conversation_(task.job.context().workers, "", task.cancellation) {
    conversation_.send(describe(pipeline.steps, task));
  }

  std::optional<Blocks> next() {
    while (conversation_.is_open()) {
      Message message = conversation_.receive();
      if (message.tag == Tag::WantInput) {
        std::optional<Blocks> input = source_();
        conversation_.send(input ? Message{Tag::Batch, std::move(*input)} : Message{Tag::EndOfInput});
        continue;
      }
      // The last blocks come with the end, so the worker is free again even if the reader stops after them.
      if (message.tag == Tag::Finished) conversation_.release();
      if (!message.parts.empty()) return std::move(message.parts);
    }
    return std::nullopt;
  }

 private:
  Stream source_;
  workers::Conversation conversation_;
};

}  // namespace

Stream run_in_worker(Pipeline pipeline, const Task& task) {
  if (pipeline.steps.empty()) return std::move(pipeline.source);
  return [running = std::make_shared<PythonTask>(std::move(pipeline), task)] { return running->next(); };
}

}  // namespace firesteel::engine::rdd
