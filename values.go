package rrwd

import (
	"fmt"
	"iter"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rrwd/rrwd/internal/fault"
)

// MaxKeyBytes is the length of the longest key.
const MaxKeyBytes = 1024

// An Edge says how alike two vertices are. Weight 0 means no edge.
type Edge struct {
	Source string  `json:"source"`
	Target string  `json:"target"`
	Weight float64 `json:"weight"`
}

// Validate reports why the edge would be refused, as an [ErrInvalid].
func (e Edge) Validate() error {
	if err := validateKey("source", e.Source); err != nil {
		return err
	}
	if err := validateKey("target", e.Target); err != nil {
		return err
	}
	if !(e.Weight >= 0) || math.IsInf(e.Weight, 0) {
		return fault.Invalid("weight %v is not a finite number >= 0", e.Weight)
	}
	return nil
}

// A BasketItem is one line of an order, one page of a visit or one tag of a photo.
type BasketItem struct {
	Basket string    `json:"basket"`
	Item   string    `json:"item"`
	At     time.Time `json:"at,omitzero"` // zero when the data has no times
	// Weight is up to a million, and 0 means 1. A new basket takes the greatest of its rows, and a stored one keeps its own.
	Weight int `json:"weight,omitzero"`
}

// Validate reports why the item would be refused, as an [ErrInvalid].
func (b BasketItem) Validate() error {
	if err := validateKey("basket", b.Basket); err != nil {
		return err
	}
	if err := validateKey("item", b.Item); err != nil {
		return err
	}
	if b.Weight < 0 || b.Weight > maxBasketWeight {
		return fault.Invalid("basket %q must have a weight of 1 to %d", b.Basket, maxBasketWeight)
	}
	return validateTime(b.At)
}

const maxBasketWeight = 1_000_000

// A Basket is an order, a visit or a tagged photo. Each pair of its items gains its weight.
type Basket struct {
	ID     string    `json:"id"`
	Items  []string  `json:"items"`
	At     time.Time `json:"at,omitzero"`     // zero means now
	Weight int       `json:"weight,omitzero"` // up to a million; 0 means 1
}

// Validate reports why the basket would be refused, as an [ErrInvalid].
func (b Basket) Validate() error {
	const limit = maxBasketWeight
	if b.Weight < 0 || b.Weight > limit || len(b.Items) > limit {
		return fault.Invalid("basket %q must have a weight of 1 to %d, and at most as many items", b.ID, limit)
	}
	for _, item := range b.Items {
		if err := validateKey("item", item); err != nil {
			return err
		}
	}
	return fault.First(validateKey("basket", b.ID), validateTime(b.At))
}

// A Message is something that an author said. Its text is never refused: what cannot be stored is
// cleaned, and only the first 64 KiB are read.
type Message struct {
	Author string    `json:"author"`
	Text   string    `json:"text"`
	At     time.Time `json:"at,omitzero"`  // zero means now
	ID     string    `json:"id,omitempty"` // optional; it makes a resend harmless
}

// Validate reports why the message would be refused, as an [ErrInvalid].
func (m Message) Validate() error {
	if m.ID != "" {
		if err := validateKey("message id", m.ID); err != nil {
			return err
		}
	}
	return fault.First(validateKey("author", m.Author), validateTime(m.At))
}

// A MessageKey names a message that was sent with an id.
type MessageKey struct {
	Author string `json:"author"`
	ID     string `json:"id"`
}

func validateIncrement(e Edge) error {
	var amount error
	if math.IsNaN(e.Weight) || math.IsInf(e.Weight, 0) {
		amount = fault.Invalid("amount %v is not a finite number", e.Weight)
	}
	return fault.First(Edge{e.Source, e.Target, 0}.Validate(), amount)
}

// validateQuestion checks a request for up to n answers about some vertices.
func validateQuestion(n int, keys ...string) error {
	if n < 0 {
		return fault.Invalid("n must be at least 0, not %d", n)
	}
	for _, key := range keys {
		if err := validateKey("vertex", key); err != nil {
			return err
		}
	}
	return nil
}

// validated converts rows, and ends with an error at the first that is refused.
func validated[T, Stored any](rows iter.Seq2[T, error], validate func(T) error, convert func(T) Stored) iter.Seq2[Stored, error] {
	return func(yield func(Stored, error) bool) {
		number := 0
		for row, err := range rows {
			number++
			if err == nil {
				if err = validate(row); err != nil {
					err = fmt.Errorf("row %d: %w", number, err)
				}
			}
			if !yield(convert(row), err) || err != nil {
				return
			}
		}
	}
}

// validateTime refuses a time so far ahead or back that it has to be a mistake.
func validateTime(at time.Time) error {
	if !at.IsZero() && (time.Until(at) > 24*time.Hour || at.UTC().Year() < 2) {
		return fault.Invalid("time %s is more than a day ahead, or not after the year 1", at.Format(time.RFC3339))
	}
	return nil
}

func validateKey(role, key string) error {
	switch {
	case isShortASCII(key):
	case key == "":
		return fault.Invalid("%s is empty", role)
	case len(key) > MaxKeyBytes:
		return fault.Invalid("%s has %d bytes, and the limit is %d", role, len(key), MaxKeyBytes)
	case strings.IndexByte(key, 0) >= 0:
		return fault.Invalid("%s %q holds a NUL byte", role, key)
	case !utf8.ValidString(key):
		return fault.Invalid("%s %q is not UTF-8", role, key)
	}
	return nil
}

// isShortASCII accepts most keys in less time than the general checks take to set out.
func isShortASCII(key string) bool {
	if len(key) == 0 || len(key) > 16 {
		return false
	}
	var outside byte
	for i := range len(key) {
		outside |= key[i] | (key[i] - 1) // NUL wraps round
	}
	return outside < utf8.RuneSelf
}
