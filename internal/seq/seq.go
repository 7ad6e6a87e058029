// Package seq adapts sequences of values that may fail.
package seq

import "iter"

// Infallible yields values, and never an error.
func Infallible[T any](values iter.Seq[T]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		values(func(value T) bool { return yield(value, nil) })
	}
}

// Map converts values, and passes errors on.
func Map[From, To any](values iter.Seq2[From, error], convert func(From) To) iter.Seq2[To, error] {
	return func(yield func(To, error) bool) {
		values(func(value From, err error) bool {
			var converted To
			if err == nil {
				converted = convert(value)
			}
			return yield(converted, err)
		})
	}
}
