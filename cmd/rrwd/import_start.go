package main

import "iter"

// readAhead reads up to the first row and pauses there, so that the caller can see what a file
// declares before it loads it. Unlike iter.Pull2, it does not switch coroutines for each row.
func readAhead[T any](rows iter.Seq2[T, error]) (all iter.Seq2[T, error], found bool, stop func()) {
	var consume func(T, error) bool
	resume, stop := iter.Pull(func(pause func(struct{}) bool) {
		rows(func(row T, err error) bool { return (consume != nil || pause(struct{}{})) && consume(row, err) })
	})
	_, found = resume()
	return func(yield func(T, error) bool) {
		consume = yield
		resume()
	}, found, stop
}
