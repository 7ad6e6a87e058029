"""The k-means baseline of the crowd paper (section 4.2), judged as `rrwd bench crowds` judges.

At each judged time it clusters the TF-IDF vectors of the authors who wrote in the day before. The
paper sets k to 0.95 of their number. It needs scikit-learn.

    python bench/crowds/kmeans.py MESSAGES.jsonl.gz [LABELS.csv] [--share 0.95] [--min-active 200]
"""

import argparse
import csv
import gzip
import json
import time
from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

import numpy as np
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.cluster import contingency_matrix

DAY, JUDGE_EVERY, JUDGED_TIMES = 86400, 21600, 8


class Message(NamedTuple):
    at: float
    author: str
    text: str
    label: str  # empty if there is none


def read(messages_path: str, labels_path: str | None) -> list[Message]:
    label_of: dict[str, str] = {}
    if labels_path:
        with open(labels_path, newline="", encoding="utf-8") as file:
            label_of = {row["id"]: row["label"] for row in csv.DictReader(file)}
    messages = []
    with gzip.open(messages_path, "rt", encoding="utf-8") as file:
        for row in map(json.loads, file):
            at = datetime.fromisoformat(row["time"]).timestamp() if isinstance(row["time"], str) else row["time"]
            label = label_of.get(row["user"]) if labels_path else row.get("label")
            messages.append(Message(at, row["user"], row["text"], label or ""))
    return sorted(messages, key=lambda m: m.at)


def judged_days(messages: list[Message], min_active: int) -> list[list[Message]]:
    busy = []
    for at in np.arange(messages[0].at // JUDGE_EVERY * JUDGE_EVERY, messages[-1].at, JUDGE_EVERY):
        day = [m for m in messages if 0 <= at - m.at < DAY]
        if len({m.author for m in day if m.label}) >= min_active:
            busy.append(day)
    return busy[:: max(len(busy) // JUDGED_TIMES, 1)][:JUDGED_TIMES]


def judge(labels: list[str], clusters: np.ndarray) -> tuple[float, float, float]:
    """Returns B-cubed precision and recall, and their harmonic mean."""
    everyone = contingency_matrix(labels, clusters)
    labelled = everyone[np.unique(labels) != ""]
    precision = (labelled**2 / everyone.sum(axis=0)).sum() / labelled.sum()
    recall = (labelled**2 / labelled.sum(axis=1, keepdims=True)).sum() / labelled.sum()
    return precision, recall, 2 * precision * recall / (precision + recall)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("messages")
    parser.add_argument("labels", nargs="?")
    parser.add_argument("--share", type=float, default=0.95, help="k, as a share of the authors")
    parser.add_argument("--min-active", type=int, default=200)
    args = parser.parse_args()

    days = judged_days(read(args.messages, args.labels), args.min_active)
    results, started = [], time.perf_counter()
    for day in days:
        texts, labels = defaultdict(list), {m.author: m.label for m in day}
        for m in day:
            texts[m.author].append(m.text)
        vectors = TfidfVectorizer(stop_words="english", sublinear_tf=True).fit_transform(map(" ".join, texts.values()))
        clusters = KMeans(max(int(args.share * len(texts)), 1), n_init=1, random_state=1).fit_predict(vectors)
        results.append(judge(list(labels.values()), clusters))
    rate = sum(map(len, days)) / (time.perf_counter() - started)
    print("precision {:.3f}, recall {:.3f}, score {:.3f}, {:.0f} messages/s".format(*np.mean(results, axis=0), rate))


if __name__ == "__main__":
    main()
