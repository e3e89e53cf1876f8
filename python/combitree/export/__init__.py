"""Models as tables of rules, as SQL, and as scikit-learn's trees."""
