// Package seq adapts sequences of values that may fail.
package seq

import (
	"iter"
	"slices"
)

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

// Of yields the values of a slice, and never an error.
func Of[T any](values []T) iter.Seq2[T, error] { return Infallible(slices.Values(values)) }

// Pushed makes a sequence of a function that calls yield with each value, until that returns false.
// The function's error comes last, unless the reader has stopped.
func Pushed[T any](push func(yield func(T) bool) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		wanted := true
		err := push(func(value T) bool {
			wanted = wanted && yield(value, nil)
			return wanted
		})
		if err != nil && wanted {
			var none T
			yield(none, err)
		}
	}
}

// Failed yields nothing but an error.
func Failed[T any](err error) iter.Seq2[T, error] {
	return Pushed(func(func(T) bool) error { return err })
}
