package rrwd

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode/utf8"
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
		return fmt.Errorf("%w: weight %v is not a finite number >= 0", ErrInvalid, e.Weight)
	}
	return nil
}

// A BasketItem is one line of an order, one page of a visit or one tag of a photo.
type BasketItem struct {
	Basket string    `json:"basket"`
	Item   string    `json:"item"`
	At     time.Time `json:"at,omitzero"` // zero when the data has no times
}

// Validate reports why the item would be refused, as an [ErrInvalid].
func (b BasketItem) Validate() error {
	if err := validateKey("basket", b.Basket); err != nil {
		return err
	}
	if err := validateKey("item", b.Item); err != nil {
		return err
	}
	return validateTime(b.At)
}

// A Basket is an order, a visit or a tagged photo. Each pair of its items gains its weight.
type Basket struct {
	ID     string    `json:"id"`
	Items  []string  `json:"items"`
	At     time.Time `json:"at,omitzero"`     // zero means now
	Weight int       `json:"weight,omitzero"` // up to a million; 0 means 1
}

// Validate reports why the basket would be refused, as an [ErrInvalid].
func (b Basket) Validate() error {
	const limit = 1_000_000
	if b.Weight < 0 || b.Weight > limit || len(b.Items) > limit {
		return fmt.Errorf("%w: basket %q must have a weight of 1 to %d, and at most as many items", ErrInvalid, b.ID, limit)
	}
	for _, item := range b.Items {
		if err := validateKey("item", item); err != nil {
			return err
		}
	}
	return cmp.Or(validateKey("basket", b.ID), validateTime(b.At))
}

// validateTime refuses a time so far ahead that it would drag the schema's clock along.
func validateTime(at time.Time) error {
	if !at.IsZero() && (time.Until(at) > 24*time.Hour || at.UTC().Year() < 2) {
		return fmt.Errorf("%w: time %s is more than a day ahead, or not after the year 1", ErrInvalid, at.Format(time.RFC3339))
	}
	return nil
}

func validateKey(role, key string) error {
	if isShortASCII(key) {
		return nil
	}
	switch {
	case key == "":
		return fmt.Errorf("%w: %s is empty", ErrInvalid, role)
	case len(key) > MaxKeyBytes:
		return fmt.Errorf("%w: %s has %d bytes, and the limit is %d", ErrInvalid, role, len(key), MaxKeyBytes)
	case strings.IndexByte(key, 0) >= 0:
		return fmt.Errorf("%w: %s %q holds a NUL byte", ErrInvalid, role, key)
	case !utf8.ValidString(key):
		return fmt.Errorf("%w: %s %q is not UTF-8", ErrInvalid, role, key)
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
