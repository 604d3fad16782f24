// Follows one function's bytecode, with symbols for its variables and its stack.

#include <fmt/core.h>

#include <algorithm>

#include "compiler/lowering.h"

namespace firesteel::compiler {
namespace {

class Frame {
 public:
  Frame(Builder& builder, const Object* generator, const Code& code, Label& returned)
      : builder_(builder),
        compilation_(builder.compilation()),
        generator_(generator),
        code_(code),
        returned_(returned),
        caller_(compilation_.place, compilation_.place),
        caller_handler_(builder.on_failure, builder.on_failure) {
    compilation_.place.code = &code;
    compilation_.place.in_generator |= generator != nullptr;
    ++compilation_.place.depth;
  }

  // `state` is the variables and then the stack.
  void enter_at(uint32_t step, Syms state) {
    if (!element_loop_.empty() && !element_loop_.contains(step)) {
      if (!code_.facts[step].is_rare) compilation_.refuse("leaves a loop over rows early");
      return Builder::follow([&] { builder_.exit(); });
    }
    builder_.leave_for(labels_[step], without_dead(step, std::move(state)));
  }
  void run() { run(code_.regions); }
  Label& yielded() { return yielded_; }

 private:
  void run(const std::vector<Region>& regions) {
    for (const Region& region : regions) {
      if (region.is_loop) {
        run_loop(region);
      } else if (builder_.is_reached(labels_[region.first])) {
        run_block(region.first, builder_.bind(labels_[region.first]));
      }
    }
  }

  void run_loop(const Region& loop) {
    run(loop.body);  // The rest of the turn in which a generator resumes, if it does.
    Label& head = labels_[loop.first];
    while (builder_.is_reached(head)) {
      Syms state = builder_.bind(head);
      const bool is_for = code_.steps[loop.first].opcode == Opcode::ForIter;
      if (is_for && state.back()->tag == Tag::Elements) return run_element_loop(loop, std::move(state));
      if (!is_for || !is_worth_unrolling(builder_, state.back())) {
        builder_.leave_for(head, std::move(state));
        return builder_.loop(head, [&](Syms values) {
          run_block(loop.first, std::move(values));
          run(loop.body);
        });
      }
      const Scoped unrolled(compilation_.place.unrolled_loops, compilation_.place.unrolled_loops + 1);
      run_block(loop.first, std::move(state));
      run(loop.body);
    }
  }

  // One turn, for the row's own element.
  void run_element_loop(const Region& loop, Syms state) {
    const Sym elements = std::exchange(state.back(), moved(nullptr));
    const bool is_of_batches = elements->object != nullptr;
    if (builder_.tuple(state)->holds_iterator) compilation_.refuse("carries an iterator from one row to the next");
    const Scoped in_loop(element_loop_, check_element_loop(builder_, code_, loop, elements));
    const Scoped in_scope(compilation_.batch, scope_from_here(builder_, !is_of_batches));
    compilation_.batch.is_of_batches = is_of_batches;
    state.push_back(elements->parts[0]);
    enter_at(loop.first + 1, std::move(state));
    run(loop.body);
    if (is_of_batches || !builder_.is_reached(labels_[loop.first])) return;
    state = builder_.bind(labels_[loop.first]);
    state.pop_back();
    element_loop_.clear();
    enter_at(code_.steps[loop.first].number, std::move(state));
  }

  void run_block(uint32_t first, Syms state) {
    state_ = std::move(state);
    compilation_.place.is_rare = caller_.old().is_rare || (code_.facts[first].is_rare && !code_.is_model);
    Builder::follow([&] {
      if (code_.facts[first].is_handler) {
        builder_.on_failure = nullptr;
        push(call_entry(builder_, "native.catch", {}));
      }
      for (at_ = first; at_ == first || !code_.facts[at_].starts_block; ++at_) {
        if (!run_step(code_.steps[at_])) return;
      }
      enter_at(at_, state_);
    });
  }

  Syms without_dead(uint32_t step, Syms state) const {
    for (size_t i = 0; i < code_.variables.size(); ++i) {
      if (!code_.facts[step].live[i]) state[i] = nullptr;
    }
    return state;
  }

  void leave_for_handler() {
    const Step& step = code_.steps[at_];
    Syms state = state_;
    state.resize(code_.variables.size() + step.handler_depth, compilation_.unusable("a value that an exception took"));
    if (step.pushes_offset) state.push_back(builder_.none());
    enter_at(step.handler, std::move(state));
  }

  void push(Sym value) { state_.push_back(value); }
  Sym pop() {
    const Sym value = state_.back();
    state_.pop_back();
    return value;
  }
  Syms pop(size_t count) {
    Syms values(state_.end() - static_cast<ptrdiff_t>(count), state_.end());
    state_.resize(state_.size() - count);
    return values;
  }
  Sym& from_top(size_t place) { return state_[state_.size() - place]; }

  // Returns whether the next step follows.
  bool run_step(const Step& step) {
    if (++compilation_.steps_run > max_steps) compilation_.refuse("is too large to compile");
    if (!code_.is_model) compilation_.place.file = code_.file, compilation_.place.line = step.line;
    // An exception that leaves a loop over rows concerns the whole batch.
    builder_.on_failure = step.handler >= 0 ? &to_handler_ : element_loop_.empty() ? caller_handler_.old() : nullptr;
    if (step.opcode >= Opcode::Jump) return run_control(step);
    if (step.opcode >= Opcode::Attribute) {
      run_operation(step);
    } else {
      run_move(step);
    }
    return true;
  }

  void run_move(const Step& step) {
    switch (step.opcode) {
      case Opcode::Const: return push(symbol_of(builder_, step.operand));
      case Opcode::Null: return push(null_);
      case Opcode::Pop: pop(); return;
      case Opcode::Copy: return push(from_top(step.number)->holds_iterator ? moved(nullptr) : from_top(step.number));
      case Opcode::Swap: return std::swap(from_top(1), from_top(step.number));
      case Opcode::Load: return push(read(state_[step.number]));
      case Opcode::Take: return push(std::exchange(state_[step.number], builder_.unbound()));
      case Opcode::Store: state_[step.number] = pop(); return;
      case Opcode::MakeCell:
        if (generator_ == nullptr || state_[step.number]->tag != Tag::Cell || !in_prologue()) {
          state_[step.number] = new_cell(builder_, state_[step.number]);
        }
        return;
      case Opcode::LoadCell: {
        const Sym cell = state_[step.number];
        if (cell->number < compilation_.batch.first_cell && content_of(cell)->holds_iterator) {
          compilation_.refuse("carries an iterator from one row to the next");
        }
        return push(cell->tag == Tag::Cell && cell->number == no_id ? cell->parts[0] : read(content_of(cell)));
      }
      default:
        if (state_[step.number]->number < compilation_.batch.first_cell) {
          compilation_.refuse(fmt::format("carries {} from one row to the next", code_.variables[step.number]));
        }
        content_of(state_[step.number]) = from_top(1);
        pop();
    }
  }

  bool in_prologue() const {
    return std::all_of(code_.steps.begin(), code_.steps.begin() + at_,
                       [](const Step& each) { return each.opcode == Opcode::MakeCell; });
  }

  Sym& content_of(Sym cell) {
    const auto found = cell->tag == Tag::Cell ? builder_.cells().find(cell->number) : builder_.cells().end();
    if (found == builder_.cells().end() || found->second == nullptr)
      builder_.unsupported("keeps a closure from one turn of a loop to the next");
    return found->second;
  }

  Sym moved(Sym iterator) {
    return builder_.make({.tag = Tag::Unusable, .name = "an iterator a second time", .moved = iterator});
  }

  Sym read(Sym& variable) {
    const Sym value = variable;
    if (value->holds_iterator) variable = moved(value);
    builder_.divert(builder_.is(value, Kind::Unbound), true, [&] { builder_.exit(); });
    return value;
  }

  std::string_view name_in(const Step& step) const { return python::Str::from(step.operand).text; }

  void run_operation(const Step& step) {
    switch (step.opcode) {
      case Opcode::Attribute: return push(attribute(builder_, pop(), name_in(step)));
      case Opcode::Method: return push(method(builder_, pop(), name_in(step)));
      case Opcode::Apply: return push(call_named(builder_, name_in(step), {pop(step.number)}));
      case Opcode::Call: return run_call(arguments_of(step));
      case Opcode::CallSpread: return run_spread_call((step.number & 1) != 0);
      case Opcode::MakeFunction:
        return push(builder_.make(
            {.tag = Tag::Closure, .object = pop()->object, .parts = {builder_.tuple({}), builder_.tuple({})}}));
      case Opcode::SetFunctionPart: return set_function_part(step.number);
      default: {
        constexpr uint32_t byte = 256;
        const bool has_star = step.opcode == Opcode::UnpackStar;
        const Syms items = unpack(builder_, pop(), has_star ? step.number % byte : step.number,
                                  has_star ? std::optional<size_t>(step.number / byte) : std::nullopt);
        state_.insert(state_.end(), items.rbegin(), items.rend());
      }
    }
  }

  Arguments arguments_of(const Step& step) {
    Arguments arguments{pop(step.number)};
    for (const python::Value name : step.operand.as<const Object>().items)
      arguments.keywords.push_back(python::Str::from(name).text);
    return arguments;
  }

  void run_spread_call(bool has_keywords) {
    const Sym keywords = has_keywords ? pop() : builder_.make({.tag = Tag::Keywords});
    const Sym values = pop();
    const Syms slots = pop(2);
    push(call_spread(builder_, slots[slots[0] == null_ ? 1 : 0], values, keywords));
  }

  void run_call(Arguments arguments) {
    const Sym second = pop();
    const Sym first = pop();
    const Sym callee = first == null_ ? second : first;
    if (first != null_ && second != null_) arguments.values.insert(arguments.values.begin(), second);
    const bool is_next = callee->tag == Tag::Name && callee->name == "next" && arguments.keywords.empty();
    if (is_next && (arguments.values.size() == 1 || arguments.values.size() == 2)) return run_next(arguments.values);
    if (const Sym fused = fused_call(callee, arguments)) return push(fused);
    push(call(builder_, callee, std::move(arguments)));
  }

  // `text.split(separator)[index]` needs no list.
  Sym fused_call(Sym callee, const Arguments& arguments) {
    const bool splits = callee->tag == Tag::Method && callee->name == "split" &&
                        builder_.kinds_of(callee->parts[0]) == Kind::Str && arguments.keywords.empty() &&
                        arguments.values.size() == 1 && builder_.kinds_of(arguments.values[0]) == Kind::Str;
    if (!splits || at_ + 2 >= code_.steps.size()) return nullptr;
    const Step& index = code_.steps[at_ + 1];
    const Step& subscript = code_.steps[at_ + 2];
    const bool is_indexed = index.opcode == Opcode::Const && index.operand.is(Kind::Int) &&
                            subscript.opcode == Opcode::Apply && name_in(subscript) == "operator.getitem" &&
                            subscript.handler == code_.steps[at_].handler;
    if (!is_indexed || code_.facts[at_ + 1].starts_block || code_.facts[at_ + 2].starts_block) return nullptr;
    const Sym item = call_entry(builder_, "native.split_item",
                                {callee->parts[0], arguments.values[0], builder_.constant(index.operand)});
    at_ += 2;
    return item;
  }

  // Puts the advanced iterator back into the variable that it was read from.
  void run_next(const Syms& arguments) {
    const auto variable =
        std::ranges::find_if(state_, [&](Sym each) { return each != nullptr && each->moved == arguments[0]; });
    const auto place = variable - state_.begin();
    Label done;
    Builder::follow([&] {
      const Advance next = advance(builder_, arguments[0], [&] {
        if (arguments.size() == 1) raise(builder_, call_named(builder_, "StopIteration", {}));
        builder_.leave_for(done, {arguments[1], moved(nullptr)});
      });
      builder_.leave_for(done, {next.item, next.iterator});
    });
    const Syms merged = builder_.bind(done);
    if (place < std::ssize(state_)) state_[place] = merged[1];
    push(merged[0]);
  }

  void set_function_part(uint32_t flag) {
    constexpr uint32_t defaults = 1;
    constexpr uint32_t keyword_defaults = 2;
    constexpr uint32_t cells = 8;
    Symbol closure = *pop();
    const Sym part = pop();
    if (flag == keyword_defaults) builder_.unsupported("gives an inner function keyword-only defaults");
    if (flag == defaults || flag == cells)
      closure.parts[flag == cells ? 0 : 1] = builder_.tuple(*known_items(builder_, part));
    push(builder_.make(std::move(closure)));
  }

  bool run_control(const Step& step) {
    const Builder::Action take_jump = [&] { enter_at(step.number, state_); };
    switch (step.opcode) {
      case Opcode::Jump: take_jump(); return false;
      case Opcode::JumpIfTrue:
      case Opcode::JumpIfFalse:
        builder_.divert(truth(builder_, pop()), step.opcode == Opcode::JumpIfTrue, take_jump);
        return true;
      case Opcode::ForIter: {
        const Advance next = advance(builder_, pop(), take_jump);
        push(next.iterator);
        push(next.item);
        return true;
      }
      case Opcode::Return: builder_.leave_for(returned_, {pop()}); return false;
      case Opcode::Yield: run_yield(step); return false;
      case Opcode::Raise: raise(builder_, pop());
      default: builder_.unsupported(fmt::format("uses {}", name_in(step)));
    }
  }

  void run_yield(const Step& step) {
    if (step.handler >= 0) builder_.unsupported("yields inside try");  // Dropping the generator would run the handler.
    const Sym item = std::exchange(from_top(1), builder_.none());
    const auto entry = std::ranges::find(code_.entry_steps, at_ + 1) - code_.entry_steps.begin();
    Syms parts(1 + code_.entry_steps.size());
    parts[0] = builder_.integer(entry);
    parts[1 + entry] = builder_.make({.tag = Tag::Frame, .parts = without_dead(at_ + 1, state_)});
    builder_.leave_for(yielded_,
                       {item, builder_.make({.tag = Tag::Generator, .object = generator_, .parts = std::move(parts)})});
  }

  Builder& builder_;
  Compilation& compilation_;
  const Object* generator_;
  const Code& code_;
  Label& returned_;
  Scoped<Compilation::Place> caller_;
  Scoped<const Builder::Action*> caller_handler_;
  const Builder::Action to_handler_ = [this] { leave_for_handler(); };
  Label yielded_;
  std::map<uint32_t, Label> labels_;
  std::set<uint32_t> element_loop_;  // the blocks of the loop over a Series that is being followed
  Syms state_;
  uint32_t at_ = 0;

  static inline const Symbol null_symbol{.tag = Tag::Null};
  static constexpr Sym null_ = &null_symbol;
};

}  // namespace

void run_function(Builder& builder, const Code& code, Syms variables, Label& returned) {
  Frame frame(builder, nullptr, code, returned);
  frame.enter_at(0, std::move(variables));
  frame.run();
}

Advance resume_generator(Builder& builder, Sym generator, const Builder::Action& at_end) {
  const Code& code = *generator->object->code;
  if (builder.compilation().place.depth > max_depth)
    builder.compilation().refuse("nests its calls too deeply to compile");
  Label returned;
  Label yielded;
  {
    Frame frame(builder, generator->object, code, returned);
    const Syms& parts = generator->parts;
    size_t last = parts.size() - 1;
    while (parts[last] == nullptr) --last;
    Builder::follow([&] {
      for (size_t i = 1; i < last; ++i) {
        if (parts[i] == nullptr) continue;
        const Sym is_here =
            call_entry(builder, "operator.eq", {parts[0], builder.integer(static_cast<int64_t>(i - 1))});
        builder.divert(is_here, true, [&] { frame.enter_at(code.entry_steps[i - 1], parts[i]->parts); });
      }
      frame.enter_at(code.entry_steps[last - 1], parts[last]->parts);
    });
    frame.run();
    yielded = std::move(frame.yielded());
  }
  for (Label::Edge& edge : returned.edges) edge.values.clear();
  Builder::follow([&] {
    builder.bind(returned);
    at_end();
  });
  const Syms merged = builder.bind(yielded);
  return {merged[0], merged[1]};
}

}  // namespace firesteel::compiler
