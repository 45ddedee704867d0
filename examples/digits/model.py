"""The model that is tuned. This is the only file in the scope."""

from sklearn.neural_network import MLPClassifier


def build() -> MLPClassifier:
    return MLPClassifier(
        hidden_layer_sizes=8,
        learning_rate_init=0.001,
        max_iter=20,
        batch_size=200,
        alpha=0.0001,
        activation="relu",
    )
