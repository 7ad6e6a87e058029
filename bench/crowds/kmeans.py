"""The k-means baseline of the crowd paper (section 4.2), judged as `rrwd bench crowds` judges.

At each midnight it clusters the TF-IDF vectors of the authors who wrote in the day before. The
paper sets k to 0.95 of their number. It needs scikit-learn.

    python bench/crowds/kmeans.py MESSAGES.jsonl.gz LABELS.csv [--share 0.95] [--min-active 30]
"""

import argparse
import csv
import gzip
import json
import time
from collections import defaultdict
from datetime import datetime, timedelta, timezone

import numpy as np
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix


def judge(labels, clusters):
    """Returns purity, NMI, the score and the largest crowd's share."""
    table, n = contingency_matrix(labels, clusters), len(labels)
    sizes, classes = table.sum(axis=0), table.sum(axis=1)
    crowds = sizes > 1
    mates = ((table * (table - 1)).sum(axis=0)[crowds] / (sizes[crowds] - 1)).sum()
    chance = (classes * (classes - 1)).sum() / (n * (n - 1))
    score = (mates - sizes[crowds].sum() * chance) / n / (1 - chance) if chance < 1 else 0
    return table.max(axis=0).sum() / n, normalized_mutual_info_score(labels, clusters), score, sizes.max() / n


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("messages")
    parser.add_argument("labels")
    parser.add_argument("--share", type=float, default=0.95, help="k, as a share of the authors")
    parser.add_argument("--min-active", type=int, default=30)
    args = parser.parse_args()

    with open(args.labels, newline="", encoding="utf-8") as file:
        label_of = {row["id"]: row["label"] for row in csv.DictReader(file)}
    days = defaultdict(lambda: defaultdict(list))
    with gzip.open(args.messages, "rt", encoding="utf-8") as file:
        for message in map(json.loads, file):
            day = datetime.fromisoformat(message["time"]).astimezone(timezone.utc).date()
            if message["user"] in label_of:
                days[day][message["user"]].append(message["text"])

    first, last = min(days) + timedelta(days=2), max(days)
    results, messages, started = [], 0, time.perf_counter()
    for day, texts in days.items():
        if not first <= day < last or len(texts) < args.min_active:
            continue
        vectors = TfidfVectorizer(stop_words="english", sublinear_tf=True).fit_transform(map(" ".join, texts.values()))
        clusters = KMeans(max(int(args.share * len(texts)), 1), n_init=1, random_state=1).fit_predict(vectors)
        results.append(judge([label_of[author] for author in texts], clusters))
        messages += sum(map(len, texts.values()))
    rate = messages / (time.perf_counter() - started)
    print("purity {:.3f}, NMI {:.3f}, score {:.3f}, largest {:.3f}, {:.0f} messages/s".format(*np.mean(results, axis=0), rate))


if __name__ == "__main__":
    main()
