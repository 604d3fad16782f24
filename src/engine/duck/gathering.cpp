#include "engine/duck/gathering.h"

#include <algorithm>

#include "common/error.h"

namespace firesteel::engine {
namespace {

// Of all rows of a column of our own.
uint64_t bytes_of(const DataType& type, const ColumnView& column, size_t rows) {
  const Storage storage = storage_of(type);
  uint64_t bytes = rows * cell_size(storage);
  size_t child_rows = storage == Storage::Struct ? rows : 0;
  for (size_t row = 0; (storage == Storage::Text || storage == Storage::List) && row < rows; ++row) {
    if (column.is_null(row)) continue;
    storage == Storage::Text ? bytes += column.text(row).size() : child_rows += column.at<ListCell>(row).length;
  }
  for (size_t i = 0; i < column.children.size(); ++i)
    bytes += bytes_of(type.fields()[i].type, column.children[i], child_rows);
  return bytes;
}

}  // namespace

struct Gathering::Item {
  union {
    int64_t ordinal;
    const TextCell* key;
  };
  uint32_t block;
  uint32_t row;
};

// Its items follow it. Each segment of a group has room for twice as many as the one before.
struct Gathering::Segment {
  const Segment* earlier;
  uint32_t size;
  uint32_t room;  // none where two groups were merged: then the other's segment follows instead

  Item* items() { return reinterpret_cast<Item*>(this + 1); }
  const Item* items() const { return reinterpret_cast<const Item*>(this + 1); }
  const Segment*& merged() { return *reinterpret_cast<const Segment**>(this + 1); }
  const Segment* merged() const { return *reinterpret_cast<const Segment* const*>(this + 1); }

  static Segment* make(Arena& arena, const Segment* earlier, uint32_t room) {
    return new (arena.allocate(sizeof(Segment) + std::max(room, 1U) * sizeof(Item))) Segment{earlier, 0, room};
  }
};

const Gathering::Block& Gathering::keep(const DataType& type, const ColumnView& column, size_t rows, uint32_t& number) {
  Block block{std::make_unique<OwnedColumn>(type, rows)};
  copy_rows(type, column, 0, *block.column, 0, rows);
  block.view = block.column->view();
  const uint64_t bytes = bytes_of(type, block.view, rows) + rows * 2 * sizeof(Item);
  const std::scoped_lock lock(mutex_);
  if (bytes > bytes_left_) {
    throw Error(ErrorKind::Execution, "UNABLE_TO_ACQUIRE_MEMORY",
                "The lists of this query need more memory than spark.firesteel.memory allows.");
  }
  bytes_left_ -= bytes;
  number = static_cast<uint32_t>(blocks_.size());
  return blocks_.emplace_back(std::move(block));
}

template <class Work>
void Gathering::with_arena(const Work& work) {
  std::unique_lock lock(mutex_);
  if (idle_arenas_.empty()) idle_arenas_.push_back(std::make_unique<Arena>());
  std::unique_ptr<Arena> arena = std::move(idle_arenas_.back());
  idle_arenas_.pop_back();
  lock.unlock();
  work(*arena);
  lock.lock();
  idle_arenas_.push_back(std::move(arena));
}

void Gathering::add(const ColumnView& values, const ColumnView& keys, std::span<Group* const> groups) {
  constexpr uint32_t first_room = 4;
  constexpr uint32_t most_room = 4096;
  Item item{};
  const ColumnView* kept_keys = key_.is(TypeId::Long) ? nullptr : &keep(key_, keys, groups.size(), item.block).view;
  keep(value_, values, groups.size(), item.block);
  with_arena([&](Arena& arena) {
    for (item.row = 0; item.row < groups.size(); ++item.row) {
      if (kept_keys == nullptr) {
        item.ordinal = keys.at<int64_t>(item.row);
      } else {
        item.key = &kept_keys->at<TextCell>(item.row);
      }
      Group& last = *groups[item.row];
      if (last == nullptr || last->size == last->room)
        last = Segment::make(arena, last, std::clamp(last == nullptr ? 0 : 2 * last->room, first_room, most_room));
      last->items()[last->size++] = item;
    }
  });
}

void Gathering::merge(std::span<Group* const> sources, std::span<Group* const> targets) {
  with_arena([&](Arena& arena) {
    for (size_t i = 0; i < sources.size(); ++i) {
      Group& target = *targets[i];
      if (target == nullptr) {
        target = *sources[i];
      } else if (*sources[i] != nullptr) {
        target = Segment::make(arena, target, 0);
        target->merged() = *sources[i];
      }
    }
  });
}

void Gathering::write(std::span<Group* const> groups, ColumnWriter& lists, size_t first_row) const {
  std::vector<const Segment*> pending;
  std::vector<Item> items;
  const auto sort_by = [&](const auto& key) {
    if (!std::ranges::is_sorted(items, {}, key)) std::ranges::sort(items, {}, key);
  };
  for (size_t i = 0; i < groups.size(); ++i) {
    items.clear();
    for (pending = {*groups[i]}; !pending.empty();) {
      const Segment* segment = pending.back();
      pending.pop_back();
      for (; segment != nullptr; segment = segment->earlier) {
        if (segment->room == 0) pending.push_back(segment->merged());
        for (uint32_t k = segment->size; k > 0; --k) items.push_back(segment->items()[k - 1]);
      }
    }
    if (items.empty()) {
      lists.set_null(first_row + i);
      continue;
    }
    std::ranges::reverse(items);
    if (key_.is(TypeId::Long)) {
      sort_by([](const Item& item) { return item.ordinal; });
    } else {
      sort_by([](const Item& item) { return item.key->view(); });
    }
    const size_t first = lists.add_elements(first_row + i, items.size());
    for (size_t start = 0, end = 1; start < items.size(); start = end++) {
      const Item& head = items[start];
      while (end < items.size() && items[end].block == head.block && items[end].row == head.row + (end - start)) ++end;
      copy_rows(value_, blocks_[head.block].view, head.row, lists.child(0), first + start, end - start);
    }
  }
}

}  // namespace firesteel::engine
