#include "cards.hpp"

#include <algorithm>

#include "bedgram/error.hpp"
#include "bedgram/text.hpp"
#include "products.hpp"

namespace bedgram::gpu {

Card::Card(int number)
    : device(number), int8_problem(gpu::int8_problem(device)), free_bytes(device.free_bytes()) {}

std::list<Card> open_cards(std::size_t most) {
  std::list<Card> cards;
  const int count = count_devices();
  for (int number = 0; number < count && cards.size() < most; ++number) {
    try {
      cards.emplace_back(number);
    } catch (const Error&) {
      if (number + 1 == count && cards.empty()) throw;
    }
  }
  const std::size_t most_free = std::ranges::max_element(cards, {}, &Card::free_bytes)->free_bytes;
  cards.remove_if([&](const Card& card) { return card.free_bytes < most_free / 4; });
  return cards;
}

void fail_for_memory(std::size_t needed, std::size_t free) {
  throw Error(Fault::device, "The GPU is out of memory: the job needs at least " +
                                 byte_size(static_cast<double>(needed) / 0.9) + ", and " +
                                 byte_size(static_cast<double>(free)) + " is free.");
}

}  // namespace bedgram::gpu
