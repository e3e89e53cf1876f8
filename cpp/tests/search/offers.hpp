// An objective's offers, checked against trying every cut.
#pragma once

#include "check.hpp"
#include "search/objective.hpp"

namespace combitree {

inline void check_offers(const Binned& binned, Objective& objective, const std::vector<Row>& rows) {
  const auto gain_of = [&](const Cut& cut) {
    std::vector<Row> sides[2];
    for (const Row row : rows) sides[cut.sends_left(binned.bin(cut.slot, row))].push_back(row);
    return objective.cost(rows) - objective.cost(sides[0]) - objective.cost(sides[1]);
  };
  std::vector<Offer> offers;
  objective.offer(rows, offers);
  CHECK(offers.size() == binned.slots());
  for (const Offer& offer : offers) {
    const size_t missing = binned.bins(offer.cut.slot).missing_bin();
    double best = 0;
    for (size_t end = 1; end <= missing; ++end) {
      Cut cut{offer.cut.slot, static_cast<Bin>(end - 1)};
      best = std::max(best, gain_of(cut));
      cut.also_left = static_cast<Bin>(missing);
      best = std::max(best, gain_of(cut));
    }
    NEAR(offer.gain, best, 1e-4 * best);
    NEAR(gain_of(offer.cut), best, 1e-4 * best);
  }
}

}  // namespace combitree
