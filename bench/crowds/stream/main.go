// Command stream writes generated messages as JSON Lines. Each author writes twice a day, so the
// number of authors is also the number who are active.
//
//	go run ./bench/crowds/stream -authors 100000 -labels labels.csv > messages.jsonl
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"time"
)

func main() {
	authors := flag.Int("authors", 1000, "who are active at any time")
	messages := flag.Int("messages", 200_000, "in all")
	labelsPath := flag.String("labels", os.DevNull, "file for each author's topic")
	flag.Parse()

	const wordsPerMessage, onTopic, authorsPerTopic = 11, 4, 25
	random := rand.New(rand.NewPCG(1, 2))
	common, topical := rand.NewZipf(random, 1.05, 20, 30_000), rand.NewZipf(random, 1.1, 2, 60)
	topics := rand.NewZipf(random, 1.1, 2, uint64(*authors/authorsPerTopic))
	labels, topicOf := []byte("id,label\n"), make([]uint64, *authors)
	for author := range topicOf {
		topicOf[author] = topics.Uint64()
		labels = fmt.Appendf(labels, "u%d,t%d\n", author, topicOf[author])
	}

	out := bufio.NewWriter(os.Stdout)
	at, step := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), 12*time.Hour/time.Duration(*authors)
	for i := range *messages {
		author := i % *authors
		fmt.Fprintf(out, `{"user": "u%d", "time": %q, "text": "`, author, at.Format(time.RFC3339))
		for range wordsPerMessage {
			if random.IntN(wordsPerMessage) < onTopic {
				fmt.Fprintf(out, "t%dw%d ", topicOf[author], topical.Uint64())
			} else {
				fmt.Fprintf(out, "w%d ", common.Uint64())
			}
		}
		fmt.Fprintln(out, `"}`)
		at = at.Add(step)
	}
	if err := errors.Join(out.Flush(), os.WriteFile(*labelsPath, labels, 0o600)); err != nil {
		log.Fatal(err)
	}
}
