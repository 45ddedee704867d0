"""Accuracy on scikit-learn's bundled digits (E. Alpaydin and C. Kaynak, from the UCI repository).

The search sees the validation images. `--held-back` scores a third set of images, which no decision depends on.
"""

import sys
import warnings

from model import build
from sklearn.datasets import load_digits
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split

warnings.simplefilter("ignore", ConvergenceWarning)
images, labels = load_digits(return_X_y=True)
train, rest = train_test_split(range(len(labels)), test_size=0.5, stratify=labels, random_state=0)
validation, held_back = train_test_split(rest, test_size=0.5, stratify=labels[rest], random_state=0)
scored = held_back if "--held-back" in sys.argv else validation

model = build().set_params(random_state=0).fit(images[train], labels[train])
print(f"METRIC accuracy={model.score(images[scored], labels[scored]):.4f}")
