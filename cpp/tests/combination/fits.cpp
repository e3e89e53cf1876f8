#include "check.hpp"
#include "combination/boosting.hpp"
#include "combination/tree_fit.hpp"
#include "experts.hpp"

using namespace combitree;

TEST("every kind of tree finds the border, the same on any number of threads") {
  struct Shape {
    size_t rows, models, classes, folds;
  };
  for (const Shape shape : {Shape{900, 2, 3, 3}, Shape{900, 7, 2, 3}, Shape{40000, 2, 2, 1}})
    for (const Pooling pooling : {Pooling::brier, Pooling::logit})
      for (const size_t bins : {0, 64}) {
        const Experts data(shape.rows, shape.models, shape.classes);
        TreeOptions options;
        options.formula.pooling = pooling;
        options.max_bins = bins;
        options.max_leaves = 4;
        Workers one(1), three(3);
        const TreeFit fit = fit_tree(data.problem(), data.folds(shape.folds), options, one);
        const TreeFit again = fit_tree(data.problem(), data.folds(shape.folds), options, three);
        CHECK(fit.tree.node(0).rule.feature == 0);
        NEAR(fit.tree.node(0).rule.threshold, 0.5, 0.03);
        CHECK(fit.tree.parts().values == again.tree.parts().values);
      }
}

TEST("boosting lowers the held-out loss, the same on any number of threads") {
  for (const size_t rows : {900, 40000}) {
    const size_t classes = rows == 900 ? 3 : 2;
    const Experts data(rows, classes == 3 ? 7 : 2, classes);
    BoostOptions options;
    options.max_rounds = 8;
    options.learning_rate = 0.3;
    std::vector<std::vector<double>> answers;
    for (const int threads : {1, 3}) {
      Workers workers(threads);
      const BoostFit fit = fit_boosted(data.problem(), data.folds(classes - 1), options, workers);
      CHECK(fit.held_out_losses[fit.rounds] < 0.9 * fit.held_out_losses[0]);
      fit.blend.predict(data.table, data.probas, workers,
                        answers.emplace_back(rows * classes).data());
    }
    CHECK(answers[0] == answers[1]);
  }
}
