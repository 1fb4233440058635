"""The script to beat: default estimators, one-hot and scaling, cross_validate(n_jobs=-1).

python tests/benchmarks/plain_script.py FILE.csv TARGET
"""

import json
import sys
import time

import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

ESTIMATORS = {
    "naive-bayes": GaussianNB(),
    "logistic": LogisticRegression(),
    "random-forest": RandomForestClassifier(random_state=0),
    "mlp": MLPClassifier(random_state=0),
    "boosting": HistGradientBoostingClassifier(random_state=0),
}

if __name__ == "__main__":
    X = pd.read_csv(sys.argv[1])
    y = pd.factorize(X.pop(sys.argv[2]))[0]
    numbers = list(X.select_dtypes("number"))
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    prepare = ColumnTransformer([("numbers", StandardScaler(), numbers)], remainder=one_hot)
    scoring = {"accuracy": "accuracy", "auc": "roc_auc_ovr" if y.max() > 1 else "roc_auc"}
    folds, results = StratifiedKFold(10, shuffle=True, random_state=0), []
    for key, estimator in ESTIMATORS.items():
        start, pipeline = time.perf_counter(), make_pipeline(prepare, estimator)
        scores = cross_validate(pipeline, X, y, cv=folds, scoring=scoring, n_jobs=-1)
        means = {name: scores[f"test_{name}"].mean() for name in scoring}
        results.append({"classifier": key, "seconds": time.perf_counter() - start, **means})
    print(json.dumps({"results": results}))
