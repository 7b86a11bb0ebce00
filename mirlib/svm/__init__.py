"""A compiled RBF support vector machine whose leave-one-out costs little more than a fit."""
