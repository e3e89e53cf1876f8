"""Users' tables, labels and weights, turned into what the core reads."""
