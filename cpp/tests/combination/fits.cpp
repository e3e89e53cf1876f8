#include "check.hpp"
#include "combination/fit/boosting.hpp"
#include "combination/fit/one_tree.hpp"
#include "experts.hpp"

using namespace combitree;

TEST("every kind of tree finds the border, the same on any number of threads") {
  struct Shape {
    size_t rows, models, classes, folds;
  };
  for (const Shape shape : {Shape{900, 2, 3, 3}, Shape{900, 7, 2, 3}, Shape{40000, 2, 2, 1}})
    for (const bool brier : {true, false})
      for (const size_t bins : {0, 64}) {
        const Experts data(shape.rows, shape.models, shape.classes);
        const auto tree_on = [&](int threads) {
          Workers workers(threads);
          return fit_tree(Fit(data.problem(shape.folds), data.options(brier, 4, bins), workers), {})
              .blend.regions();
        };
        const Blend::TreePtr tree = tree_on(1);
        CHECK(tree->node(0).rule.feature == 0);
        NEAR(tree->node(0).rule.threshold, 0.5, 0.03);
        CHECK(tree->parts().values == tree_on(3)->parts().values);
      }
}

TEST("boosting lowers the held-out loss, the same on any number of threads") {
  for (const size_t rows : {900, 40000}) {
    const size_t classes = rows == 900 ? 3 : 2;
    const Experts data(rows, classes == 3 ? 7 : 2, classes);
    std::vector<std::vector<double>> answers;
    for (const int threads : {1, 3}) {
      Workers workers(threads);
      const BoostFit fit = fit_boosted(
          Fit(data.problem(classes - 1), data.options(false, 12, 64), workers), {8, 0.3, 0});
      CHECK(fit.held_out_loss < 0.9 * fit.held_out_losses[0]);
      fit.blend.predict(data.table, data.predictions, workers,
                        answers.emplace_back(rows * classes).data());
    }
    CHECK(answers[0] == answers[1]);
  }
}
