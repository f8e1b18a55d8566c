"""What a user would try first: the peers at their defaults, on a frame with text and blanks."""

from lightgbm import LGBMClassifier
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def baselines(seed):
    def on_frames(estimator):
        numbers = make_pipeline(SimpleImputer(), StandardScaler())
        categories = OneHotEncoder(handle_unknown="ignore", sparse_output=False, drop="if_binary")
        columns = make_column_transformer(
            (numbers, make_column_selector(dtype_include="number")), remainder=categories
        )
        return make_pipeline(columns, estimator)

    return {
        "forest": on_frames(RandomForestClassifier(random_state=seed)),
        "LightGBM": on_frames(LGBMClassifier(random_state=seed, n_jobs=1, verbose=-1)),
        "logistic": on_frames(LogisticRegression(max_iter=1_000)),
    }
