// For the model of a pandas Series.

#include "runtime/python/containers.h"
#include "runtime/python/table.h"
#include "runtime/time/time_zone.h"

namespace firesteel::python {
namespace {

struct SessionZone {
  static std::unique_ptr<SessionZone> prepare(Context& context, std::string_view name) {
    const std::optional<runtime::TimeZone> zone = runtime::TimeZone::named(name);
    if (!zone) return context.exit("timestamps in a session time zone that is not a region"), nullptr;
    return std::make_unique<SessionZone>(*zone);
  }

  runtime::TimeZone zone;
};

int64_t wall_clock(Prepared<SessionZone> session, int64_t micros) { return session->zone.to_local(micros); }

// A loop over a Series appends to a list, which in a kernel gets only its own row's item.
void collect(Context& context, List& list, Value item) { list.append(context, item); }
Value only_item(Context& context, const List& list) { return list.size == 1 ? list.items[0] : context.exit(); }

int64_t output_size(Context& context) {
  return std::ssize(context.effects().output) + std::ssize(context.effects().additions);
}

}  // namespace

void declare_series(Table& table) {
  table.function<wall_clock>("native.wall_clock(zone, micros)");
  table.function<collect>("native.collect(list, item)").effect().only_allocates();
  table.function<only_item>("native.only_item(list)");
  table.function<output_size>("native.output_size()").effect().only_allocates();
}

}  // namespace firesteel::python
